// The forms and questions that change stores. The broker checks what is entered, and its words are shown.
import { areaField, ask, checkField, choiceField, confirmFirst, fields, numberField, textField } from '../lib/dialogs.js';
import { h } from '../lib/dom.js';
import { plural, setting } from '../lib/format.js';
import { change } from '../lib/jmx.js';
import { go } from '../lib/place.js';

export const STORES = 'trunkline:type=Stores';

const BROKER = 'trunkline:type=Broker';
const TEXT = 'java.lang.String';
const COMMON = [TEXT, TEXT, TEXT, 'long', TEXT, TEXT];
const DEFAULTS = { TtlMillis: 0, Capacity: 0, WhenFull: 'drop-oldest', DeadStore: '', DeliveryLimit: 10 };

const limitFields = ({ TtlMillis, Capacity, WhenFull, DeadStore, DeliveryLimit }) => [
  textField('Time to live', 'ttl', { value: TtlMillis ? setting(TtlMillis) : '', hint: 'Such as 10s or 7d; empty for no limit' }),
  numberField('Capacity', 'capacity', Capacity, 'In messages; 0 for no limit'),
  choiceField('When full', 'whenFull', ['drop-oldest', 'block', 'reject'], WhenFull),
  textField('Dead-letter queue', 'deadStore', { value: DeadStore, hint: 'NAME/dead by default. Enter none to drop those messages' }),
  numberField('Delivery limit', 'deliveryLimit', DeliveryLimit, 'Failed deliveries; 0 for no limit'),
];

const limits = form => [form.ttl, Number(form.capacity), form.whenFull, form.deadStore];

function show(control, shown) {
  control.disabled = !shown;
  control.closest('label').hidden = !shown;
}

export function createStore(folder, canCluster) {
  let kind = 'channel';
  ask({
    title: 'New store',
    verb: 'Create',
    body: fields(
      textField('Name', 'name', { value: folder ? `${folder}/` : '', required: true, wide: true, hint: 'With / between folders' }),
      choiceField('Kind', 'kind', ['channel', 'queue'], kind),
      choiceField('Type', 'type', ['mixed', 'persistent', 'reliable', 'simple', 'transient'], 'mixed'),
      limitFields(DEFAULTS),
      textField('Keys', 'keys', { wide: true, hint: 'Properties whose newest messages are kept, such as symbol or id:5,region' }),
      checkField('Merge deltas into the value of their key', 'merge'),
      canCluster && checkField('Local: keep it on this node alone. Otherwise a mixed or persistent store is clustered', 'local')),
    onchange(controls) {
      if (kind !== controls.kind.value) {
        kind = controls.kind.value;
        controls.whenFull.value = kind === 'queue' ? 'block' : 'drop-oldest';
      }
      show(controls.deliveryLimit, kind === 'queue');
      show(controls.keys, kind === 'channel');
      show(controls.merge, kind === 'channel');
    },
    async submit(form) {
      const [operation, types, own] = kind === 'queue'
        ? ['createQueue', ['int'], [Number(form.deliveryLimit)]]
        : ['createChannel', [TEXT, 'boolean'], [form.keys, 'merge' in form]];
      if ('local' in form) {
        types.push('boolean');
        own.push(false);
      }
      await change(BROKER, `${operation}(${[...COMMON, ...types]})`, form.name, form.type, ...limits(form), ...own);
      go(kind, { name: form.name });
      return `Created ${kind} ${form.name}`;
    },
  });
}

export const editStore = store => ask({
  title: `Edit ${store.Name}`,
  verb: 'Save',
  body: fields(limitFields(store), h('p', { class: 'wide muted' },
    'A shorter time to live or a lower capacity also applies to stored messages, and can remove them.')),
  async submit(form) {
    await change(STORES, 'update', store.Name, ...limits(form), Number(form.deliveryLimit));
    return `Saved ${store.Name}`;
  },
});

export const purgeStore = store =>
  confirmFirst(`Purge ${store.Name}?`,
    `This removes all its messages, ${plural(store.Depth, 'message')} at present, and cannot be undone.`,
    'Purge', async () => `Removed ${plural(await change(store.mbean, 'purge()'), 'message')}`);

export const deleteStore = store =>
  confirmFirst(`Delete ${store.Name}?`,
    `This deletes the ${store.kind} with its ${plural(store.Depth, 'message')}${store.Clustered ? ' on every node' : ''}, `
      + `closes ${plural(store.Consumers + store.Publishers, 'link')}, and cannot be undone.`,
    'Delete', async () => {
      await change(BROKER, store.kind === 'queue' ? 'deleteQueue' : 'deleteChannel', store.Name);
      go('stores');
      return `Deleted ${store.Name}`;
    });

export const deleteKey = (store, key, value) =>
  confirmFirst(`Delete ${key} = ${value}?`, `This removes every message of ${store.Name} with that value.`,
    'Delete', async () => {
      if (!await change(store.mbean, `deleteKey(${TEXT},${TEXT})`, key, value)) {
        throw new Error('No message has that value. It is gone already, or is too long to be shown whole.');
      }
      return `Deleted ${value}`;
    });

export const keyNames = store => (store.Keys ? store.Keys.split(',').map(key => key.replace(/:\d+$/, '')) : []);

/** The draft keeps what was last sent, since the next event is often much like it. */
export const publish = (store, draft) => ask({
  title: `Publish to ${store.Name}`,
  verb: 'Publish',
  body: fields(
    areaField('Body', 'body', draft.last?.body, 'As text; empty for none'),
    areaField('Properties', 'properties', draft.last?.properties ?? keyNames(store).map(key => `${key}=`).join('\n'),
      'One on each line: name=text, or with a type, as in price:double=9.5. The types are boolean, int, long and double'),
    store.Merge && checkField('A delta: merge these properties into the value of their key', 'delta'),
    store.Type === 'mixed' && checkField('Durable: keep it on disk', 'durable', !draft.last || 'durable' in draft.last)),
  async submit(form) {
    draft.last = form;
    const properties = form.properties.split(/\r?\n/).filter(line => line.trim());
    if ('delta' in form) {
      properties.push('trunkline_delta:boolean=true');
    }
    const durable = store.Type !== 'mixed' || 'durable' in form;
    return `Published message ${await change(STORES, 'publish', store.Name, form.body, properties, durable)}`;
  },
});
