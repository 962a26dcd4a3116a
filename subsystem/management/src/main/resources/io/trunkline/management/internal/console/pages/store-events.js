// A store's events: those that it holds, and those that pass through. Neither view consumes any.
import { h } from '../lib/dom.js';
import { bytes, count, plural, time } from '../lib/format.js';
import { query } from '../lib/jmx.js';
import { live } from '../lib/live.js';
import { badge, card, chips, muted, offset, step, table } from '../lib/widgets.js';
import { STORES } from './store-actions.js';

const PEEKED = 50;
const MOST_SNOOPED = 200;
const BRIEF_BODY = 160;
const LEASE_MILLIS = 10_000;

export function body({ body: text }) {
  const brief = [...text.split('\n')[0]].slice(0, BRIEF_BODY).join('');
  return brief === text ? h('pre', {}, text) : h('details', {}, h('summary', {}, h('code', {}, `${brief}…`)), h('pre', {}, text));
}

export const idColumn = { title: 'Id', number: true, cell: event => event.id };
export const timeColumn = { title: 'Stored', style: 'time', cell: event => time(event.storedAt) };

const PUBLISHER = 'x-opt-publisher';

const eventsTable = (events, none) => table([
  idColumn,
  timeColumn,
  { title: 'Body', cell: body },
  {
    title: 'Properties and annotations',
    cell: event => [
      chips([...Object.entries(event.properties), ...Object.entries(event.annotations).filter(([name]) => name !== PUBLISHER)]),
      event.deliveryCount > 0 && badge('warn', `delivered ${plural(event.deliveryCount, 'time')}`),
    ],
  },
  { title: 'Publisher', cell: event => event.annotations[PUBLISHER] },
  { title: 'Size', number: true, cell: event => bytes(event.bytes) },
], events, { key: event => event.id, none });

/** The parameter `from` is the id after which the events begin. */
export const peek = (store, params, most) => query(store.mbean, 'peek(long,int)', offset(params), most);

/** A peek can end early, so the ids tell whether more follow, and not the number of events. */
export function peekPager(store, events, params, ...more) {
  const last = events.at(-1)?.id ?? store.LastEventId;
  const further = last < store.LastEventId && (offset(params) > 0 || events.length < store.Depth);
  return (further || offset(params) > 0) && h('footer', {},
    muted(`${count(events.length)} of ${plural(store.Depth, 'message')}`),
    step('Oldest', offset(params) > 0 ? 0 : null),
    step('Next', further ? last : null),
    more);
}

export const peekTab = () => ({
  load: (store, params) => peek(store, params, PEEKED),

  render: (store, events, params) => card('Stored messages', muted('The oldest first; nothing is consumed'),
    eventsTable(events, 'No message is stored here.'),
    peekPager(store, events, params, step('Newest', Math.max(0, store.LastEventId - PEEKED)))),
});

export function snoopTab() {
  let position = -1;
  let events = [];
  let missed = 0;
  let heardAt = Infinity;
  let interrupted = false;

  function clear() {
    events = [];
    missed = 0;
    interrupted = false;
    live.refresh();
  }

  return {
    async load(store) {
      const asked = position;
      const news = await query(STORES, 'snoop', store.Name, asked);
      // Two updates can overlap, and only the first counts.
      if (position === asked) {
        position = news.position;
        events = [...news.events.reverse(), ...events].slice(0, MOST_SNOOPED);
        missed += news.missed;
        interrupted ||= Date.now() - heardAt > LEASE_MILLIS;
        heardAt = Date.now();
      }
    },

    render: () => card('Live snoop',
      [
        interrupted && badge('warn', 'not listening while paused or hidden'),
        missed > 0 && badge('warn', `${plural(missed, 'message')} too fast or too large to show`),
        muted('The newest first; nothing is consumed'),
        h('button', { type: 'button', class: 'small', onclick: clear }, 'Clear'),
      ],
      eventsTable(events, 'Listening. Messages appear here as they are published.')),
  };
}
