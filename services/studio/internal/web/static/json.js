// JSON that keeps every number as it is written. JavaScript's own would round 1234567890123456789, and turn 1.0 into 1.

// Such a number passes through JSON.parse and JSON.stringify as a string that begins with a mark nobody can guess.
// Unlike JSON.rawJSON, that works in every browser.
const mark = crypto.getRandomValues(new Uint32Array(4)).join('-') + ':';
const marked = new RegExp(`"${mark}([^"]+)"`, 'g');

class Exact {
  #text;
  constructor(text) { this.#text = text; }
  toString() { return this.#text; }
  toJSON() { return mark + this.#text; }
}

export function parse(text) {
  const plain = JSON.parse(text);
  let quoted = false;
  const kept = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, token => {
    if (token === '"') quoted = !quoted;
    else if (!quoted && String(Number(token)) !== token) return `"${mark}${token}"`;
    return token;
  });
  return kept === text ? plain : JSON.parse(kept, (_, value) => typeof value === 'string' && value.startsWith(mark) ? new Exact(value.slice(mark.length)) : value);
}

export const stringify = (value, indent) => JSON.stringify(value, null, indent)?.replace(marked, '$1');
