// The card on which a person decides, wherever it is shown.

import {get, post, session, url} from './api.js';
import {act, ago, badge, diff, facts, fields, fill, fold, h, left, link, problem, prose, spell} from './dom.js';
import {choices, form} from './form.js';
import {literal} from './visible.js';

export const verdictLine = d => [h('p.verdict', badge(d.verdict), d.verdict !== 'expire' && ` by ${d.by}`, d.always && ', always in this thread',
  d.reason && `: ${d.reason}`, d.answer !== undefined && `: ${spell(d.answer)}`, d.args && ', with these arguments instead:'), d.args && fields(d.args)];

// When a card comes or folds in a conversation, another may slide under the pointer. A click so soon after was aimed at something else.
const reactionTime = 700;
let shifted = -Infinity;
export const noteShift = () => shifted = performance.now();

// approvalCard returns an element whose settle(...) replaces the buttons once it is decided, and whose
// shrink() folds the details away.
export function approvalCard(a) {
  const own = session.may('run') && a.resource === session.me.name;
  const controls = h('div.controls'), failure = h('div');
  const about = h('div.stack', a.note && h('p.notice', a.note), !a.question && [
    facts(['Target', a.targets?.map(target => h('code.target', literal(target)))], ['Reach', a.reach], ['Rule', prose(a.rule)]),
    a.diff && diff(a.diff), fold(['Arguments of ', h('code', a.tool)], () => fields(a.args), !a.diff),
  ]);
  const card = h('article.card.approval', {'aria-label': a.summary, tabindex: -1},
    h('div.byline', h('strong', a.question ? 'Question' : 'Approval'),
      h('span', (a.chain ?? [a.agent]).filter(Boolean).join(' › ')), h('span', `for ${a.resource}`), ago(a.requested), a.expires && left(a.expires),
      (session.may('view') || a.resource === session.me.name) && h('a', {href: link('runs', a.root_run ?? a.run)}, 'Trace')),
    a.question ? h('div.markdown.plain', a.question) : h('h2', literal(a.summary)), about, controls, failure);
  card.settle = (...outcome) => {
    if (controls.contains(document.activeElement)) card.focus({preventScroll: true});
    card.classList.add('settled');
    fill(controls, outcome);
    fill(failure);
  };
  card.shrink = () => a.question || about.replaceWith(fold('What was asked', () => about));

  const attempt = work => act(work, error => fill(failure, problem(error)));
  const decide = decision => attempt(async event => {
    if (event.detail && event.timeStamp - shifted < reactionTime) throw new Error('The page has just changed, so nothing was decided. Look, and click again.');
    const given = decision();
    await post(url`/approvals/${a.id}`, given);
    card.settle(verdictLine({...given, by: session.me.name}));
  });
  const button = (name, label, onclick) => h(name, {type: 'button', onclick}, label);
  const show = (...children) => (fill(failure), fill(controls, children));
  const second = (field, label, decision) => show(h('form', {onsubmit: decide(decision)}, field.el,
    h('div.buttons', h('button.primary', label), button('button', 'Back', () => first().querySelector('button').focus())))).querySelector('textarea, input, select')?.focus();

  const decline = () => {
    const reason = form({type: 'string', description: 'The agent is told. It may be left empty.'}, undefined, 'Reason');
    second(reason, 'Decline', () => ({verdict: 'decline', reason: reason.value()}));
  };
  const change = attempt(async () => {
    const tool = (await get('/tools')).find(t => t.executor === a.executor && (t.tool ?? t.name) === a.tool);
    const args = form(tool?.schema, a.args, 'Arguments');
    second(args, 'Approve these', () => ({verdict: 'approve', args: args.value()}));
  });
  const reply = () => {
    const answer = form({type: 'string'}, undefined, 'Answer');
    second(answer, 'Answer', () => ({verdict: 'answer', answer: answer.value()}));
  };

  const answerForm = a.schema && form(a.schema, undefined, 'Answer');
  function first() {
    if (!(a.may_decide ?? (session.may('approve') || own && a.question))) return show(h('p.muted', 'Someone else has to decide this.'));
    const options = choices(a.schema);
    if (options) {
      return show(h('div.buttons', options.map(({value, label}) => button('button.option', label, decide(() => ({verdict: 'answer', answer: value})))),
        button('button.subtle', 'Decline…', decline)));
    }
    if (a.schema) {
      return show(h('form', {onsubmit: decide(() => ({verdict: 'answer', answer: answerForm.value()}))}, answerForm.el,
        h('div.buttons', h('button.primary', 'Answer'), button('button', 'Decline…', decline))));
    }
    return show(h('div.buttons', session.may('approve') && button('button.primary', 'Approve', decide(() => ({verdict: 'approve'}))),
      button('button', 'Decline…', decline),
      a.grants && button('button.subtle', 'Always in this thread', decide(() => ({verdict: 'approve', always: true}))),
      a.question ? button('button.subtle', 'Answer…', reply) : !a.ran && button('button.subtle', 'Change arguments…', change)));
  }
  first();
  return card;
}
