// The cursor and the selection among a grid's tiles, by mouse and by keyboard.

/** @typedef {{card: Card, element: HTMLElement}} Tile */

export class Selection {
  /** @type {Tile[]} */
  tiles = [];
  /** @type {Set<Tile>} */
  chosen = new Set();
  /** @type {Tile | undefined} */
  cursor;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** What a decision applies to. */
  targets() {
    return this.chosen.size
      ? this.tiles.filter((tile) => this.chosen.has(tile))
      : this.cursor
        ? [this.cursor]
        : [];
  }

  /** @param {Tile | undefined} tile */
  moveTo(tile, focus = true) {
    if (tile) {
      this.cursor?.element.setAttribute("tabindex", "-1");
      this.cursor = tile;
      tile.element.setAttribute("tabindex", "0");
      if (focus) {
        tile.element.focus({ preventScroll: true });
        tile.element.scrollIntoView({ block: "nearest" });
      }
    }
    this.changed();
  }

  /** @param {Iterable<Tile>} tiles @param {boolean} on */
  choose(tiles, on) {
    for (const tile of [...tiles]) {
      if (on) this.chosen.add(tile);
      else this.chosen.delete(tile);
      tile.element.setAttribute("aria-selected", String(on));
    }
    this.changed();
  }

  /** Selects a section's tiles, or deselects them if they all are. @param {Element | null | undefined} section */
  toggleAllIn(section) {
    const tiles = this.tiles.filter(({ element }) => element.parentElement === section);
    this.choose(tiles, !tiles.every((tile) => this.chosen.has(tile)));
    this.moveTo(this.cursor && tiles.includes(this.cursor) ? this.cursor : tiles[0]);
  }

  /** Once anything is selected, a plain click adds to it or takes away. @param {Tile} tile @param {MouseEvent} event */
  click(tile, event) {
    const onTick = event.target instanceof Element && event.target.matches(".mark");
    if (event.shiftKey) this.choose(this.upTo(tile), true);
    else if (onTick || event.ctrlKey || event.metaKey || this.chosen.size)
      this.choose([tile], !this.chosen.has(tile));
    this.moveTo(tile);
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const { cursor } = this;
    if (!cursor) return false;
    if (event.key.startsWith("Arrow")) {
      const next = this.beside(cursor, event.key) ?? cursor;
      if (event.shiftKey) this.choose(this.upTo(next), true);
      this.moveTo(next);
    } else if (event.key === " ") this.choose([cursor], !this.chosen.has(cursor));
    else if (event.key === "Escape") this.choose(this.chosen, false);
    else if (event.key.toLowerCase() === "a") this.toggleAllIn(cursor.element.parentElement);
    else return false;
    return true;
  }

  /** From the cursor. @param {Tile} tile */
  upTo(tile) {
    const ends = [this.tiles.indexOf(this.cursor ?? tile), this.tiles.indexOf(tile)];
    return this.tiles.slice(Math.min(...ends), Math.max(...ends) + 1);
  }

  /** @param {Tile} from @param {string} arrow @returns {Tile | undefined} */
  beside(from, arrow) {
    const step = arrow === "ArrowRight" || arrow === "ArrowDown" ? 1 : -1;
    const start = this.tiles.indexOf(from);
    if (arrow === "ArrowRight" || arrow === "ArrowLeft") return this.tiles[start + step];
    const { offsetTop, offsetLeft } = from.element;
    /** @param {Tile} tile */
    const away = (tile) => Math.abs(tile.element.offsetLeft - offsetLeft);
    let best;
    for (let place = start + step; this.tiles[place]; place += step) {
      const tile = this.tiles[place];
      if (tile.element.offsetTop === offsetTop) continue;
      if (best && tile.element.offsetTop !== best.element.offsetTop) break;
      if (!best || away(tile) < away(best)) best = tile;
    }
    return best;
  }
}
