"""One spell on the network: Wi-Fi, then the broker, until either is lost."""

import asyncio
import json

import network
import utime

from tendon import discovery, mqtt
from tendon.board import Board
from tendon.commands import Commands
from tendon.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ssl

    from tendon.jsonfile import Object

_JOIN_TIME, _CONNECT_TIME = 20, 15  # seconds
_TICK, _PING_EVERY = 0.05, 2000


def _tls(ca: str) -> "ssl.SSLContext":
    import ssl

    if utime.gmtime()[0] < 2026:  # a certificate's dates mean nothing to a board that has just started
        import ntptime

        ntptime.settime()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_verify_locations(cadata=ca.encode())
    return context


class Link:
    def __init__(self, board: Board, commands: Commands, settings: Settings) -> None:
        self._board, self._commands, self._settings = board, commands, settings
        self._wifi = network.WLAN(network.STA_IF)
        self._reported: Object = {}
        self.was_up = False

    async def run(self) -> None:
        """Ends only by an exception."""
        await asyncio.wait_for(self._join(), _JOIN_TIME)
        s = self._settings
        self._broker = await asyncio.wait_for(mqtt.connect(s.host, s.port, _tls(s.ca) if s.tls else None), _CONNECT_TIME)
        tasks = []
        try:
            await asyncio.wait_for(self._introduce(), _CONNECT_TIME)
            self.was_up = True
            print("online")
            # Watching never writes, so a broker that has stopped reading cannot hold it up.
            tasks = [asyncio.create_task(job) for job in (self._listen(), self._report(), self._watch())]
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            self._board.make_safe()
            await self._broker.close()

    async def _join(self) -> None:
        self._wifi.active(True)
        if not self._wifi.isconnected():
            self._wifi.disconnect()  # the driver refuses to connect while it is still trying
            self._wifi.connect(self._settings.ssid, self._settings.wifi_password)
        while not self._wifi.isconnected():
            await asyncio.sleep(_TICK)

    async def _introduce(self) -> None:
        board, broker, s = self._board, self._broker, self._settings
        await broker.log_in("tendon-" + board.id, s.username, s.password, board.topic + "/status", "offline")
        await broker.subscribe([board.topic + end for end in ("/command", "/ping", "/+/set")])
        await broker.publish(discovery.topic(board), discovery.payload(board), retain=True)
        await self._publish_state()
        await broker.publish(board.topic + "/status", b"online", retain=True)
        await self._publish("clock", self._commands.clock())

    async def _listen(self) -> None:
        prefix = len(self._board.topic) + 1
        while True:
            topic, payload = await self._broker.receive()
            name = topic[prefix:]
            if name == b"ping":
                await self._publish("clock", self._commands.clock())
            elif name == b"command":
                ack = self._commands.handle(payload)
                if ack:
                    await self._publish("ack", ack)
                    await self._publish_state()
            else:
                try:
                    self._commands.handle_plain(name[: -len("/set")].decode(), payload)
                except ValueError as error:
                    print("refused:", error)
                await self._publish_state()

    async def _report(self) -> None:
        pinged = self._board.uptime()
        while True:
            await asyncio.sleep(_TICK)
            if self._board.state() != self._reported:
                await self._publish_state()
            if self._board.uptime() - pinged >= _PING_EVERY:
                pinged = self._board.uptime()
                await self._broker.ping()

    async def _watch(self) -> None:
        packets, heard = self._broker.packets, self._board.uptime()
        while self._wifi.isconnected():
            await asyncio.sleep(_TICK)
            if self._broker.packets != packets:
                packets, heard = self._broker.packets, self._board.uptime()
            elif self._board.uptime() - heard > mqtt.KEEPALIVE * 1000:
                raise OSError("the broker has gone silent")
        raise OSError("Wi-Fi is gone")

    async def _publish_state(self) -> None:
        self._reported = self._board.state()
        await self._publish("state", self._reported, retain=True)

    async def _publish(self, name: str, value: "Object", retain: bool = False) -> None:
        await self._broker.publish(f"{self._board.topic}/{name}", json.dumps(value).encode(), retain)
