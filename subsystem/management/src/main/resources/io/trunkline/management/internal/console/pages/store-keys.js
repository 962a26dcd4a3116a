// A keyed channel as a table of values.
import { h } from '../lib/dom.js';
import { plural } from '../lib/format.js';
import { query } from '../lib/jmx.js';
import { action, card, chips, filterField, muted, table } from '../lib/widgets.js';
import { deleteKey, keyNames } from './store-actions.js';
import { body, idColumn, peek, peekPager, timeColumn } from './store-events.js';

const PAGE = 100;
const ORDER = new Intl.Collator('en', { numeric: true });

/** The newest event with this value in each key. The broker refuses a value that no event has. */
async function lookUp(store, value) {
  const answers = await Promise.allSettled(keyNames(store).map(key =>
    query(store.mbean, 'value(java.lang.String,java.lang.String)', key, value)));
  const failure = answers.find(answer => answer.reason && !answer.reason.badArgument);
  if (failure) {
    throw failure.reason;
  }
  return [...new Map(answers.filter(answer => answer.value).map(({ value: event }) => [event.id, event])).values()];
}

export const keysTab = () => ({
  load: (store, params) => (params.filter ? lookUp(store, params.filter) : peek(store, params, PAGE)),

  render(store, events, params) {
    const keys = keyNames(store);
    const first = event => event.properties[keys[0]];
    const deletion = (event, key) => action(keys.length > 1 ? `Delete ${key}` : 'Delete',
      () => deleteKey(store, key, event.properties[key]),
      { style: 'small danger', label: `Delete ${key} ${event.properties[key]}` });
    return card('Keys and values', [muted(plural(store.LiveKeys, 'key value')), filterField('Look up an exact value', params)],
      table([
        ...keys.map(key => ({ title: key, cell: event => h('strong', { class: 'name' }, event.properties[key]) })),
        { title: 'Fields', cell: event => chips(Object.entries(event.properties).filter(([name]) => !keys.includes(name))) },
        { title: 'Body', cell: body },
        idColumn,
        timeColumn,
        { title: 'Actions', number: true, cell: event => keys.map(key => deletion(event, key)) },
      ], [...events].sort((a, b) => ORDER.compare(first(a), first(b)) || b.id - a.id),
      { key: first, none: params.filter ? 'No message has that value.' : 'No key has a value.' }),
      !params.filter && peekPager(store, events, params));
  },
});
