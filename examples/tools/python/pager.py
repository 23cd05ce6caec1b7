"""A tool service that speaks only Tendon's documented events.

pip install -r requirements.txt
TENDON_NATS_URL=nats://... python pager.py

On a shared server it is the user that `tendon cluster keys --executor pager` makes.
"""

import asyncio
import contextlib
import json
import sys
import uuid

import nats
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig
from wire import Json, append, connect, data_of, read, verified

NAME, INSTANCE, LONGEST = "pager", uuid.uuid4().hex, 500
TOOL = {
    "name": "page",
    "description": "Pages whoever is on call.",
    "kind": "effect",
    "schema": {
        "type": "object",
        "properties": {"text": {"type": "string", "maxLength": LONGEST}},
        "required": ["text"],
    },
    "output_schema": {"type": "object", "properties": {"sent": {"type": "boolean"}}, "required": ["sent"]},
    "enforces": ["always-asks", "no-files"],
}
held: set[str] = set()  # the attempts that this process is at work on


def page(text: str) -> Json:
    print("PAGE", json.dumps(text), flush=True)  # your effect goes here
    return {"sent": True}


async def fold(nc: Client, events: list[Json], call: str) -> dict[str, Json]:
    """Returns the data of the call's latest event of each type."""
    seen: dict[str, Json] = {}
    for event in events:
        if event.get("executor") != NAME or (data := await data_of(nc, event)).get("call") != call:
            continue
        kind = event["type"].removeprefix("tendon.")
        if kind == "tool.requested":
            seen.setdefault("envelope", event)
            seen.setdefault(kind, data)
        elif kind != "approval.decided":
            seen[kind] = data
        elif "tool.suspended" in seen and (signed := await verified(nc, event, data, seen["tool.suspended"])):
            seen.setdefault(kind, signed)
    return seen


async def step(nc: Client, thread: str, call: str) -> bool:
    """Takes a call as far as it can go. It returns False if another instance is at work on it."""
    events, last = await read(nc, thread)
    seen = await fold(nc, events, call)
    if "tool.requested" not in seen or "tool.completed" in seen:
        return True
    ref = {"call": call, "tool": seen["tool.requested"]["tool"]}

    async def write(kind: str, **data: object) -> bool:
        await append(nc, seen["envelope"], last, kind, ref | data)
        return True

    if "tool.started" in seen:
        if await alive(nc, seen["tool.started"]["attempt"]):
            return False
        return await write("tool.completed", status="unknown", output="The page may or may not have gone.")
    if "tool.cancel" in seen:
        return await write("tool.completed", status="cancelled", output="Nobody was paged.")

    decision = seen.get("approval.decided", {})
    args = decision.get("args") or seen.get("tool.suspended", seen["tool.requested"])["args"]
    text = args.get("text") if isinstance(args, dict) else None
    if ref["tool"] != TOOL["name"] or not isinstance(text, str) or len(text) > LONGEST:
        return await write("tool.completed", status="error", output=f"page takes text, up to {LONGEST} long.")
    if "tool.suspended" not in seen:
        return await write(
            "tool.suspended", id=uuid.uuid4().hex, args={"text": text}, summary=f"Page: {text}", diff=""
        )
    if not decision:
        return True
    if decision["verdict"] != "approve":
        status = "expired" if decision["verdict"] == "expire" else "declined"
        return await write(
            "tool.completed", status=status, output=f"Nobody was paged. {decision.get('reason', '')}"
        )

    held.add(attempt := f"{INSTANCE}.{uuid.uuid4().hex}")
    try:
        await write("tool.started", attempt=attempt, outside=True)  # only one claim can win
        output = await asyncio.to_thread(page, text)
        while True:
            events, last = await read(nc, thread)
            with contextlib.suppress(nats.js.errors.BadRequestError):  # the thread has moved
                return await write("tool.completed", status="ok", output=output)
    finally:
        held.discard(attempt)


async def alive(nc: Client, attempt: str) -> bool:
    for _ in range(2):  # the pause covers a claimant's reconnection
        with contextlib.suppress(nats.errors.NoRespondersError, TimeoutError):
            reply = await nc.request(f"tendon.alive.{attempt.split('.')[0]}", attempt.encode(), timeout=1.5)
            return reply.data == b"yes"
        await asyncio.sleep(1.5)
    return False


async def main() -> None:
    nc = await connect()

    async def answer(msg: Msg) -> None:
        await msg.respond(b"yes" if msg.data.decode() in held else b"no")

    async def handle(msg: Msg) -> None:
        try:
            event = json.loads(msg.data)
            call = (await data_of(nc, event)).get("call")
            done = not call or await step(nc, event["threadid"], call)
        except (nats.errors.Error, TimeoutError):  # such as a thread that has moved: decide again
            done = False
        await (msg.ack() if done else msg.nak(delay=0.2))

    js = nc.jetstream()
    await nc.subscribe(f"tendon.alive.{INSTANCE}", cb=answer)
    await nc.subscribe(f"tendon.ping.{NAME}", cb=answer)
    filters = [
        f"tendon.log.*.{kind}.{NAME}" for kind in ("tool.requested", "approval.decided", "tool.cancel")
    ]
    consumer = f"executor-{NAME}"
    await js.add_consumer(
        "TENDON", ConsumerConfig(name=consumer, durable_name=consumer, filter_subjects=filters, ack_wait=5)
    )
    calls = await js.pull_subscribe_bind(consumer, stream="TENDON")
    await (await js.key_value("tendon-tools")).put(
        NAME, json.dumps({"executor": NAME, "tools": [TOOL]}).encode()
    )
    print("ready", file=sys.stderr)
    while True:
        with contextlib.suppress(nats.errors.Error, TimeoutError):
            for msg in await calls.fetch(timeout=2):
                await handle(msg)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main())
