// What the voters keep for applications: singletons, locks, ordered services, counters and maps.
import { ask, choiceField, fields } from '../lib/dialogs.js';
import { h } from '../lib/dom.js';
import { bytes, count } from '../lib/format.js';
import { change, nameValue, optional, read, readAll, readExactly } from '../lib/jmx.js';
import { action, badge, card, countColumn, empty, heading, muted, notice, table, textColumn } from '../lib/widgets.js';

const COORDINATION = 'trunkline:type=Coordination';
const MOST_LOCKS = 1_000;
const VALUES = { counter: ['Counter', 'Value'], map: ['Map', 'Size'] };
const TITLES = ['Singletons', 'Locks', 'Ordered services', 'Counters', 'Maps'];

export const coordinationPage = () => ({
  async load() {
    const [about, local] = await Promise.all([
      optional(read(COORDINATION, ['Leader', 'Problem'])),
      readAll('trunkline:type=Singleton,*', ['Problem']),
    ]);
    // Without a leader, the other attributes would only fail.
    if (about === null || about.Problem) {
      return { about };
    }
    try {
      const [leases, logs] = await Promise.all([readExactly(COORDINATION, 'Leases'), read(COORDINATION, 'Logs')]);
      return { about, local, leases, logs: await Promise.all(logs.map(withValue)) };
    } catch (failure) {
      return { about: { Problem: failure.message } };
    }
  },

  render({ about, local, leases, logs }) {
    const title = heading('Coordination', 'What the voters keep for applications',
      logs && muted(`served by ${about.Leader}`));
    if (about === null) {
      return [title, notice('info', 'This node knows of no voters', [
        'Ordered services, singletons, locks, counters and maps need voters, and one is enough. Start the node with ',
        h('code', {}, 'trunkline run --name A --voters A'), ', or three nodes with ', h('code', {}, '--voters A,B,C'), '.',
      ])];
    }
    if (!logs) {
      return [
        title,
        notice('bad', 'Coordination has a problem', about.Problem),
        TITLES.map(name => card(name, null, empty('Unknown until this node reaches a leader.'))),
      ];
    }
    const of = (rows, kind) => rows.filter(row => row.kind === kind);
    return [
      title,
      singletonsCard(of(leases, 'singleton'), local),
      locksCard(of(leases, 'lock')),
      logsCard('Ordered services', of(logs, 'service'), textColumn('Stack', 'stack'), 'No ordered service has been deployed.'),
      logsCard('Counters', of(logs, 'counter'), valueColumn('Value here'), 'No application has opened a counter.'),
      logsCard('Maps', of(logs, 'map'), valueColumn('Entries here'), 'No application has opened a map.'),
    ];
  },
});

/** Adds a counter's value or a map's size. It is null if this node does not have it open. */
async function withValue(log) {
  if (!Object.hasOwn(VALUES, log.kind) || log.hosts.length === 0) {
    return { ...log, value: null };
  }
  const [type, attribute] = VALUES[log.kind];
  try {
    return { ...log, value: await optional(readExactly(`trunkline:type=${type},name=${nameValue(log.name)}`, attribute)) };
  } catch (failure) {
    return { ...log, problem: failure.message };
  }
}

const nameColumn = { title: 'Name', cell: row => h('strong', {}, row.name) };

const nodes = names => names.join(', ') || muted('none');

const LEASE_COLUMNS = [
  nameColumn,
  { title: 'Owner', cell: lease => (lease.owner ? badge('good', lease.owner) : badge('warn', 'none')) },
  { title: 'Token', number: true, cell: lease => (lease.owner ? lease.token : muted('–')) },
  { title: 'Waiters, the next first', cell: lease => nodes(lease.waiters) },
];

const singletonsCard = (singletons, local) =>
  card('Singletons', null,
    table([
      ...LEASE_COLUMNS,
      { title: 'Actions', cell: it => it.waiters.length > 0 && action('Move', () => move(it), { label: `Move ${it.name}` }) },
    ], singletons, { key: it => it.name, none: 'No node runs a singleton.' }),
    local.filter(it => it.Problem).map(it => notice('warn', `The last problem of ${it.keys.name} on this node`, it.Problem)));

const move = ({ name, waiters }) => ask({
  title: `Move ${name}`,
  body: [
    h('p', {}, 'Its owner deactivates it, and then the other node activates it. It does not move back by itself.'),
    fields(choiceField('To node', 'node', [...new Set(waiters)], waiters[0])),
  ],
  verb: 'Move',
  submit: async ({ node }) => `${name} is now on ${await change(COORDINATION, 'moveSingleton', name, node)}`,
});

const locksCard = locks =>
  card('Locks', locks.length >= MOST_LOCKS && muted(`the first ${count(locks.length)}`),
    table(LEASE_COLUMNS, locks, { key: it => it.name, none: 'No lock is held or waited for.' }));

const valueColumn = title => ({
  title,
  number: true,
  cell({ value, problem }) {
    if (problem) {
      return h('span', { title: problem }, badge('warn', 'unknown'));
    }
    return value === null ? muted('not open here') : count(BigInt(value));
  },
});

const logsCard = (title, logs, ownColumn, none) =>
  card(title, null, table([
    nameColumn,
    ownColumn,
    { title: 'Hosts', cell: log => nodes(log.hosts) },
    countColumn('Log index', 'lastIndex'),
    { title: 'Log', number: true, cell: log => bytes(log.logBytes) },
    { title: 'Snapshot', number: true, cell: log => bytes(log.snapshotBytes) },
  ], logs, { key: log => `${log.stack} ${log.name}`, none }));
