// Forms made from JSON Schemas. A field is {el, value()}, where undefined means that it was left empty.

import {h, spell} from './dom.js';
import {parse, stringify} from './json.js';
import {visible} from './visible.js';

const typeOf = schema => [schema.type].flat().find(type => type !== 'null');

// withoutNull reads "this or null", as generators write an optional field, as this.
function withoutNull({anyOf, ...rest}) {
  const others = anyOf?.filter(one => one.type !== 'null');
  return others?.length === 1 ? {...others[0], ...rest} : {anyOf, ...rest};
}

// choices returns a {value, label} for each value that a schema allows, if it lists them.
export function choices(schema) {
  if (schema?.enum) return schema.enum.map((value, i) => ({value, label: schema.enumNames?.[i] ?? spell(value)}));
  const listed = schema?.oneOf ?? schema?.anyOf;
  if (listed?.every(one => one.const !== undefined)) return listed.map(one => ({value: one.const, label: one.title ?? spell(one.const)}));
}

const yesOrNo = [{value: true, label: 'Yes'}, {value: false, label: 'No'}];

const option = (chosen, {value, label}) => h('option', {selected: chosen.some(c => stringify(c) === stringify(value))}, label);

function control(schema, initial, name) {
  const type = typeOf(schema), one = choices(schema) ?? (type === 'boolean' && yesOrNo), several = type === 'array' && choices(schema.items);
  if (one) {
    const el = h('select', {name}, h('option', ''), one.map(choice => option([initial], choice)));
    return {el, value: () => one[el.selectedIndex - 1]?.value};
  }
  if (several) {
    const el = h('select', {name, multiple: true, size: Math.min(several.length, 8)}, several.map(choice => option([initial].flat(), choice)));
    return {el, value: () => el.selectedIndex < 0 ? undefined : [...el.selectedOptions].map(o => several[o.index].value)};
  }
  if (type === 'integer' || type === 'number') {
    const el = h('input', {name, type: 'number', step: type === 'integer' ? 1 : 'any', min: schema.minimum, max: schema.maximum, value: initial});
    // The field takes 007 and .5, which JSON does not.
    return {el, value: () => el.value ? parse(el.value.replace(/^(-?)0*(\d*)/, (_, sign, whole) => sign + (whole || 0))) : undefined};
  }
  const text = type === 'string';
  const el = h('textarea', {name, rows: 1, spellcheck: 'false', placeholder: text ? '' : 'JSON'});
  el.value = initial === undefined ? '' : text ? initial ?? '' : stringify(initial, 2);
  return {el, value() {
    if (el.value === '' || text) return el.value || undefined;
    try {
      return parse(el.value);
    } catch (error) {
      throw new Error(`${name} is not JSON: ${error.message}`);
    }
  }};
}

function labelled(schema, initial, name, required) {
  schema = withoutNull(schema);
  const {el, value} = control(schema, initial, name);
  // Empty text is a value too, as is an empty list.
  const blank = el.multiple ? [] : el.tagName === 'TEXTAREA' && typeOf(schema) === 'string' ? '' : undefined;
  el.required = required && !el.multiple && el.tagName !== 'TEXTAREA';
  const state = () => el.options ? [...el.selectedOptions].map(o => o.index).join() : el.value, untouched = state();
  return {
    el: h('label.field', h('span', schema.title ?? name, !required && h('em', ' optional')), el, schema.description && h('small', schema.description),
      visible(el.value) !== el.value && h('span.notice', 'It came with characters that do not show here.')),
    value() {
      // What was not touched goes back as it came: a control may change line endings, or have no way to show it.
      const given = state() === untouched ? initial : value();
      // To leave out a field that was cleared would bring its default back.
      return given === undefined && (required || schema.default != null && state() !== untouched) ? blank : given;
    },
  };
}

// A form begins with the initial value or, if there is none, with the schema's defaults.
export function form(schema, initial, name) {
  if (!schema?.properties) return labelled(schema ?? {}, initial ?? schema?.default, name, true);
  const required = schema.required ?? [];
  const fields = [...new Set([...required, ...Object.keys(schema.properties)])].map(key => {
    const property = schema.properties[key] ?? {};
    return [key, labelled(property, initial ? initial[key] : property.default ?? undefined, key, required.includes(key))];
  });
  return {
    el: h('div.fields', fields.map(([, field]) => field.el)),
    value: () => ({...initial, ...Object.fromEntries(fields.map(([key, field]) => [key, field.value()]))}),
  };
}
