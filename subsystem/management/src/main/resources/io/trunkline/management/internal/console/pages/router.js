// The network of routers, and this router's addresses, links and connections.
import { h } from '../lib/dom.js';
import { bytes, count } from '../lib/format.js';
import { optional, query, read } from '../lib/jmx.js';
import {
  badge, card, chosenTab, columns, countColumn, figures, filterField, heading, muted, offset, pager, table, tabs, textColumn,
} from '../lib/widgets.js';
import { topology } from './topology.js';

const ROUTER = 'trunkline:type=Router';
const FIGURES = ['RouterId', 'Edges', 'AddressCount', 'MemoryUsedBytes', 'ActionQueueDepth'];
const PAGE = 50;

const name = (title, field) => ({ title, cell: row => h('strong', { class: 'name' }, row[field]) });
const tag = (title, field) => ({ title, cell: row => row[field] && badge('plain', row[field]) });
const list = (title, field) => ({ title, cell: row => row[field].replaceAll(',', ', ') });
const state = {
  title: 'State',
  cell: row => badge(/^(connected|listening|up|open)$/i.test(row.state) ? 'good' : 'warn', row.state.toLowerCase()),
};

// Each tab is a type of entity, and the columns that show it.
const VIEWS = {
  Addresses: ['route', name('Address', 'address'), tag('Class', 'class'), textColumn('Treatment', 'treatment'),
    list('Routers', 'routers'), countColumn('Senders', 'senders'), countColumn('Consumers', 'consumers'),
    countColumn('Waiting', 'waiting'), countColumn('Deliveries', 'deliveries')],
  Links: ['link', name('Address', 'address'), tag('Direction', 'direction'), textColumn('Kind', 'kind'),
    textColumn('Connection', 'connection'), textColumn('User', 'user'),
    ...['Credit', 'Waiting', 'Unsettled', 'Deliveries'].map(linkFigure)],
  Connections: ['connection', name('Connection', 'name'), tag('Role', 'role'), textColumn('Direction', 'direction'),
    textColumn('Host', 'host'), textColumn('User', 'user'), countColumn('Unsettled', 'unsettled')],
  'Link routes': ['linkRoute', name('Pattern', 'pattern'), tag('Direction', 'direction'),
    textColumn('Connector', 'connector'), textColumn('Node', 'node')],
  Connectors: ['connector', name('Connector', 'name'), tag('Role', 'role'), state, textColumn('Router', 'router'),
    countColumn('Cost', 'cost'), textColumn('Last error', 'lastError')],
  Listeners: ['listener', name('Listener', 'name'), tag('Role', 'role'), state, textColumn('Host', 'host'),
    textColumn('Port', 'boundPort'), textColumn('Last error', 'lastError')],
};

/** A link to a store bypasses the router, which so has no figures of it. */
function linkFigure(title) {
  return { title, number: true, cell: link => (link.kind === 'direct' ? muted('–') : count(link[title.toLowerCase()])) };
}

export const routerPage = () => ({
  async load(params) {
    const tab = chosenTab(Object.keys(VIEWS), params);
    const answers = await optional(Promise.all(
      [read(ROUTER, FIGURES), query(ROUTER, 'queryEntities', 'node'), query(ROUTER, 'queryEntities', VIEWS[tab][0])]));
    if (answers === null) {
      throw new Error('The router is not running. The Deployments page shows why.');
    }
    return [tab, ...answers];
  },

  render([tab, router, nodes, entities], params) {
    nodes.sort((a, b) => a.cost - b.cost || a.name.localeCompare(b.name));
    return [
      heading('Router', 'How messages find their way between nodes'),
      figures(
        ['Routers', count(nodes.length)],
        ['Stores and addresses', count(router.AddressCount)],
        ['Messages in memory', bytes(router.MemoryUsedBytes)],
        ['Queued actions', count(router.ActionQueueDepth)]),
      columns(
        card('Topology', muted('With the cost of each connection'), topology(nodes[0]?.name, nodes, router.Edges)),
        card('Paths from here', null, h('div', { class: 'log', tabindex: 0 }, table([
          name('Router', 'name'),
          { title: 'Next hop', cell: node => node.nextHop || muted('this one') },
          list('Neighbours', 'neighbours'),
          countColumn('Cost', 'cost'),
          countColumn('Addresses', 'addresses'),
        ], nodes, { key: node => node.name, none: 'No router is known.' })))),
      tabs(Object.keys(VIEWS), tab),
      entitiesCard(tab, entities, params),
    ];
  },
});

function entitiesCard(tab, entities, params) {
  const wanted = (params.filter ?? '').toLowerCase();
  const rows = entities.filter(row => Object.values(row).some(value => String(value).toLowerCase().includes(wanted)));
  const from = offset(params);
  return card(tab, filterField('Filter', params),
    table(VIEWS[tab].slice(1), rows.slice(from, from + PAGE),
      { key: row => row.name, none: wanted ? 'Nothing matches the filter.' : 'There are none.' }),
    pager(from, PAGE, rows.length));
}
