// Characters that show as nothing, or that reorder what is around them, could make text read as something that it
// is not. They are spelled out, as they are in a terminal.

const hidden = /(?!\r\n)[[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]--[\n\t]]/gv;

const spelled = c => c.length === 1 ? '\\u' + hex(c, 4) : '\\U' + hex(c, 8);
const hex = (c, digits) => c.codePointAt(0).toString(16).padStart(digits, '0');

// literal spells out all of them. It is for a name or a summary.
export const literal = text => text.replace(hidden, spelled);

const neededOrHidden = new RegExp([
  /(?=.?\P{ASCII})\p{RGI_Emoji}/v, // the lookahead only saves time
  /(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]/v,
  // One joiner, direction mark or variation selector, after a letter of a script that may need it.
  /(?<=[[\p{L}\p{M}]--[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{Default_Ignorable_Code_Point}]])[\u061c\u200c-\u200f\p{Variation_Selector}]/v,
  /[\u0600-\u0605\u06dd]/v, // Arabic signs that do show
].map(needed => needed.source).join('|') + `|(${hidden.source})`, 'gv');

// visible leaves those that an emoji or a script needs where they stand.
export const visible = text => text.search(hidden) < 0 ? text : text.replace(neededOrHidden, (found, c) => c ? spelled(c) : found);
