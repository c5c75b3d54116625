// Requests to the studio's server. Each carries the token from the page's own address.

const token = new URLSearchParams(location.search).get("token") ?? "";

export class Unreachable extends Error {}

/** @param {string} path @param {Record<string, string | number | string[]>} query */
export function address(path, query = {}) {
  const parameters = new URLSearchParams({ token });
  for (const [name, value] of Object.entries(query)) {
    for (const item of [value].flat()) parameters.append(name, String(item));
  }
  return `${path}?${parameters}`;
}

/** @param {Card} card @param {"small" | "large" | "whole" | "heatmap"} size @param {Record<string, number>} query */
export const pictureAddress = (card, size, query = {}) => address(`/pictures/${card.id}/${size}`, query);

/** Throws the server's own sentence if it refuses. @param {string} url @param {RequestInit} [options] */
export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Unreachable("The studio is not answering. Is it still running in its terminal?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const reason =
    typeof detail === "string" ? detail : `The studio could not do that (error ${response.status}).`;
  throw response.status === 403 ? new Unreachable(reason) : new Error(reason);
}

/** @param {string} path @param {Record<string, string | number | string[]>} [query] @returns {Promise<any>} */
export const get = async (path, query) => (await request(address(`/api/${path}`, query))).json();

/** @param {string} path @param {unknown} body @returns {Promise<any>} */
export async function post(path, body = {}) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return (await request(address(`/api/${path}`), options)).json();
}
