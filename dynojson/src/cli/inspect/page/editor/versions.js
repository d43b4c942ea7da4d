// The earlier versions of the item, from which the server restores the sets and binary of plain JSON.

/** @import { Evaluation, Format } from "../types.d.ts" */

/** @typedef {{ text: string, storedTypeCount: number }} Version */

/** The server reads no more than this. */
const MAX_VERSION_COUNT = 8;

/** Older versions are dropped beyond this total length, because each request contains them. */
const MAX_TOTAL_LENGTH = 4_000_000;

export class VersionHistory {
  /** @type {Version[]} The last valid version, and then those that a set or a binary was deleted from. */
  #versions = [];
  /** The text of the plain pane for the last valid version. */
  #plainText = "";
  /** @type {{ versions: Version[], plainText: string } | null} The item that the current one replaced. */
  #replacedItem = null;

  /**
   * Returns the versions to send with the text `text`. If an undo restored the previous item, those are its own.
   * @param {string} text
   * @param {{ isReplacement: boolean }} options The server compares a replacement with the last version.
   */
  listVersions(text, { isReplacement }) {
    if (text === this.#replacedItem?.plainText && text !== this.#plainText) {
      const currentItem = { versions: this.#versions, plainText: this.#plainText };
      this.#versions = this.#replacedItem.versions;
      this.#plainText = text;
      this.#replacedItem = currentItem;
    }
    const isNeeded = isReplacement || this.#versions.some((version) => version.storedTypeCount > 0);
    return isNeeded ? this.#versions.map((version) => version.text) : [];
  }

  /**
   * @param {Evaluation} item
   * @param {Format} format The format that was edited. DynamoDB JSON states every type, so it starts a new history.
   * @param {string} plainText
   */
  addVersion(item, format, plainText) {
    const latest = { text: item.version, storedTypeCount: item.stored_type_count };
    const [previous, ...older] = this.#versions;
    if (item.is_new_item) this.#replacedItem = { versions: this.#versions, plainText: this.#plainText };
    if (previous && previous.storedTypeCount > latest.storedTypeCount) older.unshift(previous);
    let totalLength = latest.text.length;
    const retained = older.filter((version) => (totalLength += version.text.length) <= MAX_TOTAL_LENGTH);
    const continuesHistory = format === "plain" && !item.is_new_item;
    this.#versions = [latest, ...(continuesHistory ? retained : [])].slice(0, MAX_VERSION_COUNT);
    this.#plainText = plainText;
  }

  clear() {
    this.#versions = [];
  }
}
