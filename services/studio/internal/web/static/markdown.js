// Markdown is rendered by the server, which lets no HTML and no image through. Until then it shows as plain text.

import {post} from './api.js';
import {coalesce, fill, h} from './dom.js';
import {visible} from './visible.js';

const stale = new Map();

// Hidden characters are spelled out last, since Markdown can write one as &#x202e;.
function show(el, html) {
  el.innerHTML = html;
  for (const texts = document.createTreeWalker(el, NodeFilter.SHOW_TEXT); texts.nextNode();) texts.currentNode.data = visible(texts.currentNode.data);
}

const render = coalesce(async () => {
  await Promise.resolve(); // gathers all that is set in this turn
  while (stale.size) {
    const batch = [...stale].slice(0, 32);
    batch.forEach(([el]) => stale.delete(el));
    const {html} = await post('/markdown', {texts: batch.map(([, text]) => text)}).catch(() => ({}));
    batch.forEach(([el, text], i) => {
      el.classList.toggle('plain', !html);
      if (html) show(el, html[i]);
      else fill(el, text);
      for (const a of el.querySelectorAll('a')) a.target = '_blank';
    });
    if (batch.length < 32) break;
  }
}, 150);

export function markdown(text = '', el = h('div.markdown.plain')) {
  if (el.classList.contains('plain')) fill(el, text);
  stale.set(el, text);
  render();
  return el;
}
