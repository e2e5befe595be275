// HTTP helpers shared by the mock services.

import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
}

/** The timer is unreferenced, so it does not keep the process alive after the test ends. */
export async function simulateLatency(delayMs) {
  if (delayMs) await setTimeout(delayMs, undefined, { ref: false });
}

/** Binds `httpServer` to a free loopback port until the test `t` ends. Resolves to its `host:port`. */
export async function listenOnLoopback(t, httpServer) {
  await once(httpServer.listen(0, '127.0.0.1'), 'listening');
  t.after(() => httpServer.close().closeAllConnections());
  return `127.0.0.1:${httpServer.address().port}`;
}
