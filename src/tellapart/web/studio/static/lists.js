// The two views that show grids: Photos, and Review.

import { renameClass } from "./classes.js";
import { button, emptyState, h, link, refill } from "./dom.js";
import { counted } from "./figures.js";
import { grid } from "./grid.js";
import { sideLink, workspace } from "./sidebar.js";
import { summary } from "./store.js";
import { hueOf } from "./tile.js";

/** @typedef {{name: string, title: string, hint: string}} List */

/** @type {List[]} */
const BROWSE = [
  {
    name: "clusters",
    title: "Clusters",
    hint: "Photos that look alike. Select some that belong together, and give them a label.",
  },
  {
    name: "unlabelled",
    title: "Unlabelled",
    hint: "A dashed label is only a suggestion. Nothing is learned from it until you accept it.",
  },
  { name: "all", title: "All photos", hint: "Every photo that is neither excluded nor sealed for the test." },
  {
    name: "excluded",
    title: "Excluded",
    hint: "Left out of training. The files are untouched, and X brings one back.",
  },
  {
    name: "missing",
    title: "Missing",
    hint: "These files have gone. Their labels are kept, and apply again when the files return.",
  },
];

/** @type {List[]} */
export const REVIEW = [
  {
    name: "suspect_label",
    title: "Suspect labels",
    hint: "Often the photo is only hard and its label is right. Enter takes the suggestion, and K keeps the label.",
  },
  {
    name: "conflict",
    title: "Conflicts",
    hint: "One picture with different labels. Give them the same one, or exclude the wrong copy.",
  },
  {
    name: "duplicate",
    title: "Copies",
    hint: "Copies are kept together and count once, so they can stay. Confirm them, or exclude the extra ones.",
  },
  {
    name: "off_topic",
    title: "Off topic",
    hint: "Unlike the rest of the set. Exclude strays, and confirm unusual photos that do belong.",
  },
  {
    name: "poor_quality",
    title: "Poor quality",
    hint: "Blank, dark, blurred or tiny. Confirm them if the model will meet photos like these.",
  },
  {
    name: "unsure",
    title: "Unsure",
    hint: "New photos that the model could not call, the least sure first.",
  },
  {
    name: "unfamiliar",
    title: "Unfamiliar",
    hint: "New photos unlike any that the model learned from. They may need a new class.",
  },
];

/** @param {string} name @returns {List} */
function described(name) {
  const kind = name.split(":")[0];
  const rest = name.slice(kind.length + 1);
  if (kind === "class") return { name, title: rest, hint: "The photos with this label." };
  if (kind === "cluster")
    return { name, title: `Cluster ${Number(rest) + 1}`, hint: "The most typical come first." };
  if (kind === "like")
    return {
      name,
      title: "More like this",
      hint: "The most alike come first. Click the last one that belongs with Shift held, to select up to it.",
    };
  return BROWSE.find((list) => list.name === name) ?? BROWSE[2];
}

/** @param {string} argument @returns {View} */
export function photosView(argument) {
  const list = described(argument || (summary().counts.unlabelled ? "clusters" : "all"));

  function side() {
    const { counts, classes, task } = summary();
    const lists = BROWSE.filter(
      ({ name }) => name === "all" || name === list.name || counts[name === "clusters" ? "unlabelled" : name],
    );
    return [
      ...lists.map(({ name, title }) =>
        sideLink(`#photos/${name}`, [title], counts[name] ?? null, name === list.name),
      ),
      h("h2", {}, task === "tags" ? "Tags" : "Classes"),
      ...classes.map(({ name, photos }) => {
        const content = [h("i", { class: `dot ${hueOf(name)}` }), h("bdi", {}, name)];
        return sideLink(
          `#photos/${encodeURIComponent(`class:${name}`)}`,
          content,
          photos,
          `class:${name}` === list.name,
        );
      }),
      !classes.length && h("small", {}, "None yet. Select some photos, and press N to name them."),
      counts.sealed &&
        h(
          "small",
          { class: "aside" },
          `${counted(counts.sealed, "photo")} sealed for the test ${counts.sealed === 1 ? "is" : "are"} not shown here.`,
        ),
    ];
  }

  function whenEmpty() {
    if (["clusters", "unlabelled"].includes(list.name)) {
      return emptyState(
        "Nothing is waiting for a label",
        "Train a model on what you have, or add another batch.",
        link("Train", "#train", true),
      );
    }
    return emptyState("No photos here", "Photos that you label or exclude show up in their own lists.");
  }

  return listView(list, side, whenEmpty);
}

/** @param {string} argument @returns {View} */
export function reviewView(argument) {
  const withWork = () => REVIEW.find(({ name }) => summary().counts[name]);
  const list = REVIEW.find(({ name }) => name === argument) ?? withWork() ?? REVIEW[0];
  const side = () =>
    REVIEW.map(({ name, title }) =>
      sideLink(`#review/${name}`, [title], summary().counts[name], name === list.name),
    );

  function whenEmpty() {
    const next = withWork();
    if (!summary().run)
      return emptyState(
        "Nothing to review yet",
        "Each time that you train, your labels are checked too.",
        link("Train", "#train", true),
      );
    if (next)
      return emptyState(
        "Nothing here to review",
        "There is more in another queue.",
        link(next.title, `#review/${next.name}`, true),
      );
    return emptyState(
      "All reviewed",
      "Retrain to use your decisions, or sort a new batch.",
      link("Train", "#train", true),
      link("Batches", "#batches"),
    );
  }

  return listView(list, side, whenEmpty);
}

/** @param {List} list @param {() => import("./dom.js").Child[]} links @param {() => HTMLElement} whenEmpty */
function listView(list, links, whenEmpty) {
  const photos = grid(list.name, list.title, whenEmpty);
  const side = h("nav", { class: "side", "aria-label": "Lists" });
  const top = h("header", { class: "heading" });
  const sectioned = ["clusters", "conflict", "duplicate"].includes(list.name);

  function update() {
    const { classes, counts, run } = summary();
    const learning = !run && counts.questions && classes.filter((known) => known.photos).length > 1;
    refill(side, links());
    refill(
      top,
      h(
        "div",
        { class: "grow" },
        h("h1", {}, h("bdi", {}, list.title)),
        h("p", { class: "muted" }, list.hint),
      ),
      list.name.startsWith("class:") && button("Rename or merge…", () => renameClass(list.title)),
      !sectioned && button("Select all shown", photos.selectAll, { key: "A" }),
      learning && link("Let the model ask →", "#questions", true),
    );
    photos.update();
  }

  update();
  return { ...photos, element: workspace({ ...photos, side, top }), update };
}
