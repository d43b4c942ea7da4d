// Sends requests to the server, and displays their failures.

import { getElement } from "./dom.js";
import { formatBytes } from "./format.js";

/** @import { Endpoints } from "./types.d.ts" */

const banner = getElement("connection-error");

let maxRequestBytes = Infinity;

/** @param {number} bytes The server's limit. It closes the connection of a larger request. */
export function setRequestLimit(bytes) {
  maxRequestBytes = bytes;
}

/**
 * Returns the response, or `undefined` after displaying why there is none.
 * @template {keyof Endpoints} Path
 * @param {Path} path
 * @param {Endpoints[Path]["request"]} [request]
 * @returns {Promise<Endpoints[Path]["response"] | undefined>}
 */
export async function callServer(path, request) {
  const body = request && new TextEncoder().encode(JSON.stringify(request));
  if (body && body.length > maxRequestBytes) {
    return showFailure(
      `The text exceeds ${formatBytes(maxRequestBytes)}. Paste one item, or pass the file to dynojson inspect.`,
    );
  }
  try {
    const response = await fetch(
      `api/${path}`,
      body && { method: "POST", headers: { "content-type": "application/json" }, body },
    );
    if (!response.ok) return showFailure(`The server rejected the request: ${await response.text()}`);
    const result = await response.json();
    banner.hidden = true;
    return result;
  } catch {
    return showFailure(
      "The server does not respond, so the figures are out of date. Copy your text, and run dynojson inspect again.",
    );
  }
}

/**
 * @param {string} message
 * @returns {undefined}
 */
function showFailure(message) {
  banner.textContent = message;
  banner.hidden = false;
}

/**
 * Keeps a view in step with its inputs. At most one request is in flight, and a response is discarded if the
 * inputs changed in the meantime, so an old response never replaces a newer one.
 * @template Response
 */
export class Refresher {
  #send;
  #apply;
  #isOutdated = false;
  /** @type {Promise<void> | null} */
  #running = null;

  /**
   * @param {() => Promise<Response | undefined>} send Sends a request for the current inputs.
   * @param {(response: Response | undefined) => void} apply
   */
  constructor(send, apply) {
    this.#send = send;
    this.#apply = apply;
  }

  /** Call it after each change of the inputs. It resolves when the view is up to date. */
  refresh() {
    this.#isOutdated = true;
    return (this.#running ??= this.#run());
  }

  async waitUntilIdle() {
    await this.#running;
  }

  async #run() {
    let response;
    try {
      while (this.#isOutdated) {
        this.#isOutdated = false;
        response = await this.#send();
      }
    } finally {
      this.#running = null;
    }
    this.#apply(response);
  }
}
