import { h, svg } from './lib/dom.js';
import { live } from './lib/live.js';
import { href } from './lib/place.js';
import { session } from './lib/session.js';
import { theme } from './lib/theme.js';

export const SECTIONS = [
  { id: 'cluster', title: 'Cluster', icon: 'M3 3h6v6H3zM11 3h6v6h-6zM3 11h6v6H3zM11 11h6v6h-6z' },
  { id: 'deployments', title: 'Deployments', icon: 'M10 2l7 4v8l-7 4-7-4V6zM3 6l7 4 7-4M10 10v8' },
  { id: 'configuration', title: 'Configuration', icon: 'M3 5h14M3 10h14M3 15h14M7 3v4M13 8v4M9 13v4' },
  { id: 'stores', title: 'Stores', icon: 'M3 5c0-3 14-3 14 0v10c0 3-14 3-14 0zM3 5c0 3 14 3 14 0M3 10c0 3 14 3 14 0' },
  { id: 'router', title: 'Router', icon: 'M2 10h5c4 0 3-5 7-5h4M7 10c4 0 3 5 7 5h4M15 2l3 3-3 3M15 12l3 3-3 3' },
  { id: 'coordination', title: 'Coordination', icon: 'M4 9h12v8H4zM7 9V6c0-4 6-4 6 0v3M10 12v2' },
];

function link(section, index, current) {
  return h('a', { href: href(section.id), 'aria-current': section === current && 'page', 'aria-keyshortcuts': index + 1 },
    svg('svg', { viewBox: '0 0 20 20', 'aria-hidden': 'true' }, svg('path', { d: section.icon })),
    section.title,
    h('kbd', { 'aria-hidden': 'true' }, index + 1));
}

export function sidebar(current, node, reachable) {
  const hindered = node?.Health === 'UP' && node.Problems?.length > 0;
  const health = !reachable ? 'unreachable' : hindered ? 'not ready' : node.Health.toLowerCase();
  const tone = !reachable ? 'bad' : health === 'up' ? 'good' : 'warn';
  const toggleTheme = () => {
    theme.toggle();
    live.refresh();
  };
  return [
    h('div', { class: 'brand' }, h('img', { src: 'console/icon.svg', alt: '' }), 'Trunkline'),
    h('nav', { 'aria-label': 'Pages' }, SECTIONS.map((section, index) => link(section, index, current))),
    h('div', { class: 'about' },
      h('strong', {}, node?.Name ?? ''),
      h('span', { class: `health ${tone}` }, health, live.isPaused() && ', view paused'),
      h('span', {}, node?.Version ?? ''),
      h('span', {}, session.user, session.readOnly && ', read-only')),
    h('div', { class: 'switches' },
      h('button', { type: 'button', onclick: live.togglePause }, live.isPaused() ? 'Resume' : 'Pause'),
      h('button', { type: 'button', id: 'theme', onclick: toggleTheme }, theme.isDark() ? 'Light' : 'Dark')),
  ];
}
