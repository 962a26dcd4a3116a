// Members against services, and what has happened to them.
import { h } from '../lib/dom.js';
import { bytes, count, duration, plural, time } from '../lib/format.js';
import { readAll } from '../lib/jmx.js';
import { badge, card, columns, empty, heading, meter, muted, notice, table, textColumn } from '../lib/widgets.js';
import { readReplication, replicasCard } from './replicas.js';

const STACK = ['Connected', 'Master', 'Members', 'AwaitedServices', 'MembershipHistory', 'FlushHistory'];
const SERVICE = ['ServiceView', 'Connected', 'MessagesSent', 'MessagesReceived', 'BacklogBytes', 'LastProblem', 'Ordered', 'StopReason'];
const EVENT_TONES = {
  ready: 'good', joined: 'info', master: 'info', merged: 'info', suspected: 'warn', suspended: 'warn', 'spool-dropped': 'warn',
  failed: 'bad', excluded: 'bad', 'not-saved': 'bad', 'set-aside': 'bad', 'sends-refused': 'bad',
};

export const clusterPage = () => ({
  load: () => Promise.all([readAll('*:type=Stack,*', STACK), readAll('*:type=Service,*', SERVICE), readReplication()]),

  render([found, services, replication]) {
    const stacks = found.filter(stack => stack.Members);
    const joined = stacks.filter(stack => stack.Connected);
    const servicesOf = stack => services.filter(it => it.domain === stack.domain && it.keys.stack === stack.keys.name);
    return [
      heading('Cluster', 'Which member runs which service, as this node sees it'),
      joined.length === 0 && card('Members', null, empty('No stack is in a group. A stack joins with its first service.')),
      joined.map(stack => grid(stack, servicesOf(stack))),
      replicasCard(replication),
      columns(eventsCard(history(stacks, 'MembershipHistory')), flushesCard(history(stacks, 'FlushHistory'))),
    ];
  },
});

const label = stack => (stack.domain === 'jgroups.mux' ? stack.keys.name : `${stack.keys.name} of ${stack.domain}`);

/** The entries of all stacks, the newest first. They name their stack only if several have any. */
function history(stacks, attribute) {
  const telling = stacks.filter(stack => stack[attribute].length > 0);
  return telling
    .flatMap(stack => stack[attribute].map(entry => ({ ...entry, on: telling.length > 1 ? ` on ${label(stack)}` : '' })))
    .sort((a, b) => b.atMillis - a.atMillis);
}

function grid(stack, services) {
  const local = new Map(services.map(service => [service.keys.name, service]));
  const ids = [...new Set([...local.keys(), ...stack.Members.flatMap(member => Object.keys(member.services))])].sort();
  const here = (title, field, format) =>
    ({ title, number: true, cell: id => (local.has(id) ? format(local.get(id)[field]) : muted('–')) });
  const view = id => local.get(id)?.Connected
    ? local.get(id).ServiceView
    : stack.Members.filter(member => Object.hasOwn(member.services, id)).map(member => member.name);
  return card(`Stack ${label(stack)}`, muted(`${plural(stack.Members.length, 'member')}, ${plural(ids.length, 'service')}`),
    stack.AwaitedServices.length > 0 && notice('warn', 'The flush waits for', stack.AwaitedServices.join(', ')),
    h('div', { class: 'grid' }, table([
      { title: 'Service', cell: id => [h('strong', {}, id), local.get(id)?.Ordered && [' ', badge('info', 'ordered')]] },
      ...stack.Members.map(member =>
        ({ title: memberTitle(member, stack), style: 'member', cell: id => readiness(member, id) })),
      { title: 'Service view', style: stack.Members.length <= 4 && 'whole', cell: id => view(id).join(', ') },
      here('Sent', 'MessagesSent', count),
      here('Received', 'MessagesReceived', count),
      here('Backlog', 'BacklogBytes', bytes),
    ], ids, { key: id => id, none: 'No member runs a service.' })),
    services.map(problem));
}

function problem({ keys, StopReason, LastProblem }) {
  if (StopReason) {
    return notice('bad', `${keys.name} has stopped on this node`, StopReason);
  }
  return LastProblem && notice('warn', `The last problem of ${keys.name}`, LastProblem);
}

const memberTitle = (member, stack) => [
  h('strong', {}, member.name),
  h('span', {},
    member.name === stack.Master && badge('info', 'master'),
    member.spectator && badge('plain', 'spectator'),
    member.ready ? badge('good', 'ready') : badge('warn', 'not ready')),
];

function readiness(member, id) {
  if (!Object.hasOwn(member.services, id)) {
    return h('span', { class: 'tile' }, 'absent');
  }
  return member.services[id] ? h('span', { class: 'tile good' }, 'ready') : h('span', { class: 'tile warn' }, 'awaits state');
}

const eventsCard = events =>
  card('Membership events', null, h('div', { class: 'log', tabindex: 0 }, table([
    { title: 'Time', style: 'time', cell: event => time(event.atMillis) },
    { title: 'Member', cell: event => [event.member, muted(event.on)] },
    { title: 'Event', cell: event => badge(EVENT_TONES[event.type] ?? 'plain', event.type.replaceAll('-', ' ')) },
    { title: 'Detail', cell: event => event.detail },
  ], events, { key: event => `${event.atMillis} ${event.type} ${event.member} ${event.detail}`, none: 'Nothing has happened yet.' })));

const flushesCard = flushes =>
  card('Flushes', null, h('div', { class: 'log', tabindex: 0 },
    flushes.length === 0 ? empty('No member has asked for state since this node joined.') : flushes.map(flush)));

function flush({ atMillis, joiner, round, millis, transfers, on }) {
  const seen = transfers.filter(transfer => transfer.provider);
  const total = seen.reduce((sum, transfer) => sum + transfer.bytes, 0);
  const figure = (title, cell) => ({ title, number: true, cell: it => (it.provider ? cell(it) : muted('–')) });
  return h('div', { class: 'flush', key: `${atMillis} ${joiner} ${round}` },
    h('h3', {}, muted(time(atMillis)), ` ${joiner}, round ${round}${on}`,
      seen.length > 0 && h('span', { class: 'total' }, `${bytes(total)} in ${duration(millis)}`)),
    table([
      textColumn('Service', 'service'),
      { title: 'From', cell: it => it.provider || (it.problem ? badge('bad', it.problem) : muted('not seen here')) },
      figure('Bytes', it => bytes(it.bytes)),
      figure('Took', it => meter(it.millis, millis, duration)),
    ], transfers, { key: it => it.service }));
}
