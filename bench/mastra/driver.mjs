// Mastra's side of the benchmark: an agent with a workspace and memory, stored in LibSQL.
//
//   node driver.mjs plain|durable MODEL_URL           serves JSON-RPC, a message a line
//   node driver.mjs plain|durable MODEL_URL PROMPT    prints the answer, and exits
//
// It works in the current folder. What a caller in this process would wait for
// is timed here, so that the pipe to the benchmark is not counted against Mastra.
import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { LocalFilesystem, LocalSandbox, Workspace, WORKSPACE_TOOLS } from '@mastra/core/workspace';
import { LibSQLStore } from '@mastra/libsql';
import { Memory } from '@mastra/memory';

const [mode, baseURL, prompt] = process.argv.slice(2);
const durable = mode === 'durable';
const maxSteps = 1000;

async function newAgent() {
  const root = resolve('workspace');
  let agent = new Agent({
    id: 'bench',
    name: 'bench',
    instructions: 'Follow the script.',
    model: createOpenAICompatible({ name: 'scripted', baseURL })('scripted'),
    memory: new Memory(),
    defaultOptions: { maxSteps },
    workspace: new Workspace({
      filesystem: new LocalFilesystem({ basePath: root }),
      sandbox: new LocalSandbox({ workingDirectory: root }),
      tools: {
        [WORKSPACE_TOOLS.FILESYSTEM.READ_FILE]: { name: 'read_file' },
        [WORKSPACE_TOOLS.FILESYSTEM.DELETE]: { name: 'delete', requireApproval: true },
      },
    }),
  });
  if (durable) {
    const { createDurableAgent } = await import('@mastra/core/agent/durable');
    agent = createDurableAgent({ agent, maxSteps });
  }
  return new Mastra({
    agents: { bench: agent },
    storage: new LibSQLStore({ id: 'bench', url: `file:${resolve('mastra.db')}` }),
    logger: false,
    ...(durable && { recovery: { durableAgents: 'auto' } }),
  }).getAgent('bench');
}

const nanosecondsSince = began => Math.round((performance.now() - began) * 1e6);

// follow reads a run to its end, or to its request for approval.
async function follow(start) {
  const began = performance.now();
  const run = await start();
  const outcome = { answer: '', results: [] };
  for await (const { type, payload } of (durable ? run.output ?? run : run).fullStream) {
    switch (type) {
      case 'text-delta':
        outcome.answer += payload.text;
        break;
      case 'tool-result':
        outcome.firstResult ??= nanosecondsSince(began);
        outcome.results.push(payload.result);
        break;
      case 'tool-call-approval':
        outcome.waiting = { run: run.runId, id: payload.toolCallId };
        if (durable) return outcome; // its stream stays open meanwhile
        break;
      case 'error':
      case 'tool-error':
        throw new Error(payload.error?.message ?? JSON.stringify(payload.error));
    }
  }
  run.cleanup?.();
  return outcome;
}

const agent = await newAgent();

const methods = {
  run: ({ prompt }) => follow(() => agent.stream(prompt, { memory: { thread: randomUUID(), resource: 'bench' } })),
  approve: ({ run, id }) => follow(() => agent.approveToolCall({ runId: run, toolCallId: id })),
  async list() {
    const began = performance.now();
    const { runs } = await agent.listSuspendedRuns();
    return { count: runs.length, took: nanosecondsSince(began) };
  },
};

if (prompt) {
  console.log((await methods.run({ prompt })).answer);
} else {
  const send = message => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    methods[method](params).then(
      result => send({ id, result }),
      error => send({ id, error: { code: 1, message: String(error) } }),
    );
  }
}
process.exit();
