// The node's MBeans, through Jolokia. Reads and queries made in one turn travel in one request.

const PATIENCE_MILLIS = 15_000;

// Built from the origin, since fetch refuses an address that inherits a user and password from the page's.
const ENDPOINT = new URL('jolokia/', location.origin + location.pathname);

/** What an MBean answered, as opposed to a node that does not answer. */
class Refusal extends Error {
  constructor({ error, error_type: type, status }) {
    super(error || type);
    this.status = status;
    this.badArgument = type === 'java.lang.IllegalArgumentException';
  }
}

async function post(requests, signal) {
  let response;
  try {
    response = await fetch(ENDPOINT, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json; charset=utf-8' },
      body: JSON.stringify(requests),
      signal,
    });
  } catch (failure) {
    throw new Error(failure.name === 'TimeoutError' ? 'It took too long.' : 'The connection failed.');
  }
  if (!response.ok) {
    throw new Error(`HTTP ${response.status}: ${(await response.text()).trim() || response.statusText}.`);
  }
  const replies = await response.json();
  return Array.isArray(replies) ? replies : requests.map(() => replies);
}

function valueOf(reply) {
  if (reply.status !== 200) {
    throw new Refusal(reply);
  }
  return reply.value;
}

let batch = null;

async function batched(request) {
  if (batch === null) {
    const requests = [];
    const replies = Promise.resolve().then(() => {
      batch = null;
      return post(requests, AbortSignal.timeout(PATIENCE_MILLIS));
    });
    batch = { requests, replies };
  }
  const { requests, replies } = batch;
  const index = requests.push(request) - 1;
  return valueOf((await replies)[index]);
}

/** One attribute's value; or, given a list or nothing, an object of those attributes or of all. */
export const read = (mbean, attribute) => batched({ type: 'read', mbean, attribute });

/** Like `read`, but a long comes as its digits, since a number here has only 53 bits. */
export const readExactly = (mbean, attribute) => batched({ type: 'read', mbean, attribute, config: { serializeLong: 'string' } });

/** The MBeans that match a pattern, by name, each as its attributes with its `mbean`, `domain` and `keys`. */
export async function readAll(pattern, attributes) {
  const found = await optional(read(pattern, attributes)) ?? {};
  return Object.keys(found).sort().map(mbean => ({ ...found[mbean], mbean, ...parseName(mbean) }));
}

/** Calls an operation that changes nothing. */
export const query = (mbean, operation, ...values) => batched({ type: 'exec', mbean, operation, arguments: values });

/** Calls an operation that changes something, and waits for as long as that takes. */
export async function change(mbean, operation, ...values) {
  // Jolokia reads these as null and as the empty text, and has no way to quote them.
  const reserved = values.flat().find(value => value === '[null]' || value === '""');
  if (reserved) {
    throw new Error(`Jolokia cannot carry the text ${reserved}; use the command line for it.`);
  }
  return valueOf((await post([{ type: 'exec', mbean, operation, arguments: values }]))[0]);
}

/** Gives null for an MBean or attribute that this node lacks. */
export async function optional(answer) {
  try {
    return await answer;
  } catch (failure) {
    if (failure.status === 404) {
      return null;
    }
    throw failure;
  }
}

/** Text as the value of a key in an ObjectName, quoted where the node quotes it. */
export const nameValue = text => (/[,=:"*?\n]/.test(text) ? `"${text.replace(/["*?\\]/g, '\\$&')}"` : text);

function parseName(mbean) {
  const colon = mbean.indexOf(':');
  const pairs = [...mbean.slice(colon + 1).matchAll(/([^,=]+)=(?:"((?:\\.|[^"\\])*)"|([^,]*))/g)];
  const unquote = text => text.replace(/\\(.)/g, (_, escaped) => (escaped === 'n' ? '\n' : escaped));
  return {
    domain: mbean.slice(0, colon),
    keys: Object.fromEntries(pairs.map(([, key, quoted, plain]) => [key, plain ?? unquote(quoted)])),
  };
}
