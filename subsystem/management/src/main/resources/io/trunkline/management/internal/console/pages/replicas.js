// The nodes that hold clustered stores, and how far each lags.
import { count, duration } from '../lib/format.js';
import { read } from '../lib/jmx.js';
import { badge, card, countColumn, meter, muted, notice, table, textColumn } from '../lib/widgets.js';

/** Null on a node that holds no clustered stores, or cannot tell, as while its broker is stopped. */
export async function readReplication() {
  const replication = await read('trunkline:type=Replication').catch(() => null);
  return replication?.State === 'OFF' ? null : replication;
}

export function replicasCard(replication) {
  if (replication === null) {
    return null;
  }
  const { State, Problem, Leader, CommitIndex, AppliedIndex, Replicas } = replication;
  const worst = Math.max(0, ...Replicas.map(replica => replica.lag));
  return card('Replicas',
    [
      CommitIndex >= 0 && muted(`committed ${count(CommitIndex)}`, AppliedIndex >= 0 && `, applied here ${count(AppliedIndex)}`),
      badge({ SERVING: 'good', FOUNDING: 'warn' }[State] ?? 'bad', State.toLowerCase()),
    ],
    Problem && notice('bad', 'Replication has a problem', Problem),
    table([
      textColumn('Node', 'name'),
      { title: 'Role', cell: it => badge(it.name === Leader ? 'info' : 'plain', it.role.toLowerCase()) },
      textColumn('Address', 'address'),
      countColumn('Log index', 'matchIndex'),
      { title: 'Lag, in entries', number: true, cell: it => meter(it.lag, worst) },
      { title: 'Silent for', number: true, cell: it => duration(it.silentMillis) },
    ], Replicas, { key: it => it.name, none: 'No leader can be reached, so the lag of the replicas is unknown.' }));
}
