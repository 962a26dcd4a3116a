// The shell: shows the page that the address names, and keeps it fresh.
import { h, patch } from './lib/dom.js';
import { optional, read } from './lib/jmx.js';
import { live } from './lib/live.js';
import { go, place } from './lib/place.js';
import { session } from './lib/session.js';
import { notice } from './lib/widgets.js';
import { clusterPage } from './pages/cluster.js';
import { configurationPage } from './pages/configuration.js';
import { coordinationPage } from './pages/coordination.js';
import { deploymentsPage } from './pages/deployments.js';
import { routerPage } from './pages/router.js';
import { storePage } from './pages/store.js';
import { storesPage } from './pages/stores.js';
import { SECTIONS, sidebar } from './sidebar.js';

// Each makes a page: load(params) fetches its data, and render(data, params) draws them.
const PAGES = new Map([
  ['cluster', clusterPage],
  ['deployments', deploymentsPage],
  ['configuration', configurationPage],
  ['stores', storesPage],
  ['channel', params => storePage('channel', params.name ?? '')],
  ['queue', params => storePage('queue', params.name ?? '')],
  ['router', routerPage],
  ['coordination', coordinationPage],
]);

const element = id => document.getElementById(id);

let shown = { identity: null };
let node = null;

function currentPage() {
  const { page, params } = place();
  const name = PAGES.has(page) ? page : 'cluster';
  const identity = `${name}/${params.name ?? ''}`;
  if (identity !== shown.identity) {
    const section = SECTIONS.find(it => it.id === name) ?? SECTIONS.find(it => it.id === 'stores');
    shown = { identity, section, page: PAGES.get(name)(params), moveFocus: shown.identity !== null, drawn: false };
  }
  return { current: shown, params };
}

async function update(isLatest) {
  const { current, params } = currentPage();
  const [about, role, data] = await Promise.allSettled([
    read('trunkline:type=Node'),
    optional(read('trunkline:type=Management', ['User', 'ReadOnly'])),
    current.page.load(params),
  ]);
  if (!isLatest()) {
    return;
  }
  const reachable = about.status === 'fulfilled';
  node = about.value ?? node;
  if (role.value) {
    Object.assign(session, { user: role.value.User, readOnly: role.value.ReadOnly });
  }
  document.title = [params.name, current.section.title, node?.Name, 'Trunkline'].filter(Boolean).join(' · ');
  document.body.classList.toggle('stale', !reachable);
  patch(element('sidebar'), sidebar(current.section, node, reachable));
  patch(element('trouble'), reachable
    ? node.Problems?.map(problem => notice('warn', 'The node is not ready', problem))
    : notice('bad', 'The node does not answer', `${about.reason.message} What is shown may be out of date.`));
  if (data.status === 'fulfilled') {
    draw(current, current.page.render(data.value, params));
  } else if (reachable || !current.drawn) {
    draw(current, [
      h('h1', {}, params.name ?? current.section.title),
      notice('bad', 'This page cannot be shown', data.reason.message),
    ]);
  }
}

function draw(current, content) {
  patch(element('page'), h('div', { key: current.identity, class: 'page' }, content));
  if (!current.drawn && current.moveFocus) {
    element('main').focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }
  current.drawn = true;
}

function shortcut(event) {
  const busy = event.target.closest('input, textarea, select') || document.querySelector('dialog[open]');
  if (busy || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  const section = SECTIONS[Number(event.key) - 1];
  const search = document.querySelector('input[type=search]');
  if (section) {
    go(section.id);
  } else if (event.key === '/' && search) {
    event.preventDefault();
    search.focus();
  }
}

element('skip').onclick = () => element('main').focus();
document.addEventListener('keydown', shortcut);
window.addEventListener('hashchange', live.refresh);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', live.refresh);
live.start(update);
