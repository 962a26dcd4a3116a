// The channels and queues in a folder. The node filters, sorts and pages, so only one page of them travels.
import { h } from '../lib/dom.js';
import { bytes, count, plural, rate } from '../lib/format.js';
import { optional, query, read } from '../lib/jmx.js';
import { href, hrefWith } from '../lib/place.js';
import { action, badge, card, filterField, heading, meter, muted, notice, offset, pager, table } from '../lib/widgets.js';
import { readReplication } from './replicas.js';
import { createStore, STORES } from './store-actions.js';
import { folderTree } from './store-tree.js';

/** A read-only user gets an alias for a temporary store, under which it has no page. */
const storeName = ({ kind, name }) =>
  (/^_topo\/.*\/temp\.hidden-/.test(name) ? h('span', { class: 'name' }, name) : h('a', { class: 'name', href: href(kind, { name }) }, name));

const PAGE = 50;
const MOST_ALARMS = 3;

export function storesPage() {
  const tree = folderTree();
  return {
    async load(params) {
      const [total, ...rest] = await Promise.all([
        optional(read(STORES, 'Count')),
        optional(query(STORES, 'list', params.folder ?? '', params.filter ?? '', params.order ?? 'name', offset(params), PAGE)),
        optional(tree.load(params.folder ?? '')),
        optional(read('trunkline:type=Alarms', 'Active')),
        readReplication(),
      ]);
      if (total === null) {
        throw new Error('The broker is not running. The Deployments page shows why.');
      }
      return [total, ...rest];
    },

    render: ([total, page, folders, alarms, replication], params) => [
      heading('Stores', `${plural(total, 'store')} on this node`,
        action('New store', () => createStore(params.folder, replication !== null), { style: 'primary' })),
      alarmNotice(alarms ?? []),
      h('div', { class: 'browser', key: 'browser' },
        card('Folders', null, tree.render(folders, params.folder ?? '', total)),
        listing(page, params)),
    ],
  };
}

const alarmNotice = alarms => alarms.length > 0 && notice('warn', plural(alarms.length, 'alarm'), [
  ...alarms.slice(0, MOST_ALARMS).map(alarm => alarm.text),
  ...(alarms.length > MOST_ALARMS ? [`and ${count(alarms.length - MOST_ALARMS)} more`] : []),
].join('\n'));

const kind = store => [
  badge(store.kind === 'queue' ? 'plain' : 'info', store.keys ? 'keyed channel' : store.kind), ' ',
  muted(store.type), ' ',
  store.clustered && badge(store.problem ? 'bad' : 'good', store.problem ? 'clustered, unavailable' : 'clustered'),
];

function listing({ total, stores }, params) {
  const sortable = (title, order, cell) => ({
    title: h('a', { href: hrefWith({ order, from: '' }) }, title),
    sort: (params.order ?? 'name') === order && (order === 'name' ? 'ascending' : 'descending'),
    number: order !== 'name',
    cell: store => (store.problem && order !== 'name' ? h('span', { title: store.problem }, muted('–')) : cell(store)),
  });
  const none = params.filter ? 'No store matches the filter.'
    : 'There are no stores here. Create one, or let a client use an address.';
  return h('section', { class: 'card', 'aria-label': 'Stores' },
    h('header', {}, h('h2', {}, params.folder ? `${params.folder}/` : 'All stores'), filterField('Filter by name', params)),
    table([
      sortable('Name', 'name', storeName),
      { title: 'Kind', style: 'whole', cell: kind },
      sortable('Depth', 'depth', store => (store.capacity > 0 ? meter(store.depth, store.capacity) : count(store.depth))),
      sortable('Size', 'bytes', store => bytes(store.storedBytes)),
      sortable('In', 'publish-rate', store => rate(store.publishRate)),
      sortable('Out', 'delivery-rate', store => rate(store.deliveryRate)),
      sortable('Consumers', 'consumers', store => count(store.consumers)),
    ], stores, { key: store => store.name, none }),
    pager(offset(params), PAGE, total));
}
