// Each factory's stack file: the stacks in force, a reload and what it did, and the restarts that are due.
import { confirmFirst } from '../lib/dialogs.js';
import { h } from '../lib/dom.js';
import { plural, time } from '../lib/format.js';
import { change, optional, query, read, readAll } from '../lib/jmx.js';
import { live } from '../lib/live.js';
import { action, badge, card, facts, heading, muted, notice } from '../lib/widgets.js';
import { parseStacks, protocolsTable } from './stack-file.js';

const FACTORY = ['MultiplexerConfig', 'ConfigurationProblem', 'Domain', 'PendingRestart'];

export function configurationPage() {
  const isFactory = new Map();
  const reloads = new Map();

  /** A factory can have any name, so each deployed MBean is asked once whether it is one. */
  async function factoryNames() {
    const deployments = await readAll('trunkline:type=Deployment,*', ['State', 'MBeans']);
    const names = deployments.filter(it => it.State === 'STARTED').flatMap(it => it.MBeans);
    await Promise.all(names.filter(name => !isFactory.has(name)).map(async name =>
      isFactory.set(name, await optional(read(name, 'PendingRestart')) !== null)));
    return names.filter(name => isFactory.get(name));
  }

  async function readFactory(mbean) {
    const [attributes, xml] = await Promise.all([read(mbean, FACTORY), query(mbean, 'dumpConfiguration')]);
    return { mbean, ...attributes, stacks: parseStacks(xml) };
  }

  async function reload(mbean) {
    try {
      reloads.set(mbean, { at: Date.now(), changes: await change(mbean, 'config') });
    } catch (failure) {
      reloads.set(mbean, { at: Date.now(), refusal: failure.message });
    }
    live.refresh();
  }

  return {
    load: async () => Promise.all([
      Promise.all((await factoryNames()).map(readFactory)),
      readAll('*:type=Stack,*', ['Connected', 'Services']),
    ]),

    render: ([factories, running]) => [
      heading('Configuration', 'The JGroups stacks that services share'),
      factories.length === 0 && notice('warn', 'No multiplexer is running', 'The Deployments page shows why.'),
      factories.map(factory => h('div', { class: 'page', key: factory.mbean },
        fileCard(factory, reloads.get(factory.mbean), () => reload(factory.mbean)),
        stacksCard(factory, name => running.find(it => it.domain === factory.Domain && it.keys.name === name)))),
    ],
  };
}

function fileCard(factory, reload, onReload) {
  const { mbean, MultiplexerConfig, ConfigurationProblem, PendingRestart } = factory;
  return card('Stack file', action('Reload', onReload, { style: 'primary' }),
    facts([['Factory', h('code', {}, mbean)], ['File', h('code', {}, MultiplexerConfig || 'the built-in stacks')]]),
    h('div', { role: 'status' },
      reload?.refusal ? notice('bad', `The reload at ${time(reload.at)} was refused, and nothing has changed`, reload.refusal)
        : ConfigurationProblem && notice('bad', 'The file has problems; the stacks below are in force', ConfigurationProblem),
      reload?.changes && diff(reload)),
    PendingRestart.map(stack => notice('warn', `Stack ${stack} needs a restart`,
      'It runs with settings other than those in the file.',
      action('Restart', () => restart(mbean, stack), { label: `Restart ${stack}` }))));
}

function diffLine(line) {
  const [, what, from, to, rest] = line.match(/^( +\S+: )(.*) -> (.*?)( \(applied live\))?$/) ?? [];
  return h('li', {}, what === undefined ? line : [what, h('del', {}, from), ' → ', h('ins', {}, to), muted(rest)]);
}

const diff = ({ at, changes }) =>
  h('div', { class: 'diff' },
    h('h3', {}, `Reloaded at ${time(at)}`),
    h('ul', {}, changes.split('\n').filter(line => !line.startsWith('Pending restart:')).map(diffLine)));

const restart = (mbean, stack) =>
  confirmFirst(`Restart stack ${stack}?`,
    'Its services leave their views, join again with the settings in the file, and fetch their state. '
      + 'If those settings do not start, the services return to the ones that they had.',
    'Restart', async () => {
      await change(mbean, 'restartStack', stack);
      return `Stack ${stack} is restarted`;
    });

const stacksCard = (factory, runningStack) =>
  card('Stacks', muted('As last accepted from the file'), factory.stacks.map(stack => {
    const running = runningStack(stack.name);
    return h('details', { class: 'stack', key: stack.name, open: running?.Connected },
      h('summary', {},
        h('strong', {}, stack.name),
        running?.Connected ? badge('good', plural(running.Services.length, 'service')) : badge('plain', 'not in use'),
        factory.PendingRestart.includes(stack.name) && badge('warn', 'restart pending'),
        muted(stack.description)),
      protocolsTable(stack));
  }));
