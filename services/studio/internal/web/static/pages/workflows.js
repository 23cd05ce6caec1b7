import {followRun, get, keepFresh, session, start, url} from '../api.js';
import {act, badge, block, coalesce, count, empty, fill, h, link, page, problem, spell, tone} from '../dom.js';
import {form} from '../form.js';
import {waitingCards} from './inbox.js';
import {runRow} from './runs.js';

const kinds = ['tool', 'agent', 'workflow', 'ask', 'sleep', 'bail', 'parallel', 'foreach', 'loop', 'steps'];
const urgency = ['waiting', 'running', 'error', 'unknown', 'denied', 'declined', 'expired', 'cancelled', 'ok'];

// graph draws steps. A call's id is its step's place, with a number for each item or round, so each node knows
// a pattern for the calls that are its own.
function graph(steps, within, nodes, layout = 'ol.flow') {
  return h(layout, steps.map((step, i) => {
    const kind = kinds.find(k => step[k] !== undefined), body = step.parallel ?? step.loop ?? step.steps;
    const place = `${within}/${step.id ?? i + 1}`, status = h('span');
    const what = {parallel: '', steps: '', loop: step.until ? `until ${step.until}` : `${step.max} times`}[kind] ?? spell(step[kind]);
    const el = h(body ? 'div.node.group' : 'div.node',
      h('div.byline', h('span.kind', kind), h('strong', step.id), status), what && h('p.clamp', {title: what}, what), step.if && h('small', 'if ', h('code', step.if)),
      body && graph(body, place + (['foreach', 'loop'].includes(kind) ? '/\\d+' : ''), nodes, kind === 'parallel' ? 'ul.branches' : 'ol.flow'));
    nodes.push({el, status, body, pattern: new RegExp(`^${place}(~\\d+)?${body ? '/' : '$'}`)});
    return h('li', el);
  }));
}

function paint(nodes, run, root) {
  // The latest attempt at a step is the one that counts.
  const latest = new Map((root.children ?? []).map(span => [span.id.slice(run.length).replace(/~\d+$/, ''), span.status]));
  for (const node of nodes) {
    const statuses = [...latest].filter(([place]) => node.pattern.test(place)).map(([, status]) => status);
    const status = urgency.find(s => statuses.includes(s)) ?? statuses[0];
    node.el.dataset.tone = status ? tone(status) : '';
    fill(node.status, status && !node.body && [badge(status), statuses.length > 1 && ` ×${statuses.length}`]);
  }
}

async function one(el, signal, workflow, run) {
  const nodes = [], drawing = h('div.card.graph'), cards = h('div.stack'), outcome = h('div.stack'), past = h('div'), failure = h('div');
  const input = form(workflow.input ?? {type: 'object'}, workflow.input ? undefined : {}, 'Input');
  const submit = act(async () => location.hash = link('workflows', workflow.name, (await start({workflow: workflow.name, input: input.value()})).id),
    error => fill(failure, problem(error)));
  fill(el, page(workflow.name, h('p', workflow.description), workflow.schedule && h('p', 'Starts by itself at ', h('code', workflow.schedule))),
    h('div.columns', h('div.stack', outcome, cards, fill(drawing, graph(workflow.steps, '', nodes))),
      h('aside', session.may('run') && h('form.card', {onsubmit: submit}, h('h2', 'Start a run'), input.el, h('button.primary', 'Run'), failure), past)));

  const draw = coalesce(async () => {
    const {root} = await get(url`/runs/${run}/trace`);
    const {output} = root.end ? await get(url`/runs/${run}/spans/${run}`) : {};
    paint(nodes, run, root);
    fill(outcome, h('div.byline', badge(root.status), h('code', run), h('a', {href: link('runs', run)}, 'Trace')), root.error && problem(root.error), output && block(output));
  });
  await Promise.all([
    keepFresh('runs', signal, async () => fill(past, h('ul.rows.narrow',
      (await get(url`/runs?workflow=${workflow.name}&limit=10`)).map(r => runRow(r, link('workflows', workflow.name, r.id)))))),
    run && waitingCards(cards, signal, a => a.run === run || a.root_run === run),
    run && followRun(run, signal, event => {
      // A run keeps the definition that it started with.
      const kept = event.runid === run && event.data?.workflow?.definition;
      if (kept) fill(drawing, graph(kept.steps, '', (nodes.length = 0, nodes)));
      draw().catch(() => {});
    }),
  ]);
}

export default async function workflows(el, signal, name, run) {
  const all = await get('/workflows'), chosen = all.find(w => w.name === name);
  if (chosen) return one(el, signal, chosen, run);
  fill(el, page('Workflows', h('p', 'Steps that run in a fixed shape.')), all.length
    ? h('div.grid', all.map(w => h('a.card', {href: link('workflows', w.name)}, h('h2', w.name), h('p', w.description), h('small', count(w.steps.length, 'step')))))
    : empty('No workflows', 'Declare one under ', h('code', 'workflows'), ' in tendon.yaml, and start Tendon again.'));
}
