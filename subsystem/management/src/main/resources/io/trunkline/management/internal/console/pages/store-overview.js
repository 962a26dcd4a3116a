// How a store is doing: its diagnosis, charts, consumers, replicas and settings.
import { chart } from '../lib/chart.js';
import { h } from '../lib/dom.js';
import { bytes, count, rate, setting } from '../lib/format.js';
import { card, columns, countColumn, facts, meter, muted, notice, offset, pager, table, textColumn } from '../lib/widgets.js';
import { readReplication, replicasCard } from './replicas.js';

const PAGE = 25;

export const overviewTab = samples => ({
  load: async store => (store.Clustered ? readReplication() : null),

  render: (store, replication, params) => [
    notice('info', 'Diagnosis', store.Diagnosis),
    columns(
      card('Depth', null, chart(samples, [{ title: 'Messages stored', field: 'depth', format: count }])),
      card('Rate', null, chart(samples, [
        { title: 'Published', field: 'published', format: rate },
        { title: 'Delivered', field: 'delivered', format: rate },
      ]))),
    consumersCard(store.ConsumerDetails, offset(params)),
    store.SubscriptionDetails.length > 0 && subscriptionsCard([...store.SubscriptionDetails].sort((a, b) => b.backlog - a.backlog)),
    replicasCard(replication),
    h('div', { class: 'columns' }, settingsCard(store), countersCard(store)),
  ],
});

const consumersCard = (consumers, from) =>
  card('Consumers', muted('The slowest first'),
    table([
      textColumn('Client', 'client'),
      { title: 'Backlog', number: true, cell: it => meter(it.backlog, consumers[0].backlog) },
      countColumn('Unsettled', 'unsettled'),
      countColumn('Credit', 'credit'),
      countColumn('Delivered', 'delivered'),
    ], consumers.slice(from, from + PAGE), { none: 'No consumer is attached.' }),
    pager(from, PAGE, consumers.length));

/** One whose consumers have gone is in no other list, and its backlog still grows. */
const subscriptionsCard = subscriptions =>
  card('Subscriptions', muted(subscriptions.length > PAGE ? `The ${PAGE} slowest` : 'The slowest first'),
    table([
      textColumn('Name', 'name'),
      textColumn('Client id', 'clientId'),
      { title: 'Selector', cell: it => h('code', {}, it.selector) },
      countColumn('Consumers', 'consumers'),
      { title: 'Backlog', number: true, cell: it => meter(it.backlog, subscriptions[0].backlog) },
    ], subscriptions.slice(0, PAGE), { key: it => JSON.stringify([it.clientId, it.name, it.durable]) }));

const orNone = (value, format) => (value ? format(value) : muted('none'));

const settingsCard = store => card('Settings', null, facts([
  ['Time to live', orNone(store.TtlMillis, setting)],
  ['Capacity', orNone(store.Capacity, count)],
  ['Most bytes', orNone(store.MaxBytes, bytes)],
  ['When full', store.WhenFull],
  ['Dead-letter queue', orNone(store.DeadStore, String)],
  ['Delivery limit', orNone(store.DeliveryLimit, count)],
  ['Redelivery delay', store.RedeliveryDelay.replace(':', ' to ')],
  ['MBean', h('code', {}, store.mbean)],
]));

const byReason = counts => orNone(Object.entries(counts).filter(([, number]) => number > 0)
  .map(([reason, number]) => `${count(number)} ${reason}`).join(', '), String);

function countersCard(store) {
  return card('Counters', null, facts([
    ['Message ids', store.FirstEventId ? `${store.FirstEventId} to ${store.LastEventId}` : muted(`none; the last was ${store.LastEventId}`)],
    ['Published', `${count(store.Published)}, and ${count(store.Refused)} refused`],
    ['Delivered', count(store.Delivered)],
    ['Ended unconsumed', byReason(store.LostEvents)],
    ['Dropped', byReason(store.DroppedEvents)],
    store.DeadStore && ['Dead letters', `${count(store.DeadEventsStored)} stored, ${count(store.DeadEventsWaiting)} waiting`],
    store.kind === 'channel' && ['Subscriptions', count(store.Subscriptions)],
    ['Memory', bytes(store.MemoryBytes)],
  ]));
}
