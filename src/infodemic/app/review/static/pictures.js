// A post's thumbnails. An <img> cannot send the token, so they are fetched and drawn.
import { call } from "./api.js";
import { element, tag } from "./dom.js";

async function draw(jpeg) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (byte) => byte.charCodeAt(0))]));
  const canvas = tag("canvas", { width: bitmap.width, height: bitmap.height, role: "img", ariaLabel: "A picture in the post" });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas;
}

export function picturesOf(post) {
  if (!post?.pictures) return "";
  const row = element("div", "pictures");
  call("pictures", { post: post.post }).then((jpegs) => Promise.all(jpegs.map(draw))).then(
    (drawn) => row.append(...drawn),
    () => row.append(element("span", "note", "Its pictures could not be loaded.")));
  return element("div", "", post.has_image_text && element("p", "note", "The text ends with words that were read from the picture."), row);
}
