// Lists what overlaps on a page, or is cut off by the screen or by a box that isn't meant to scroll.
() => {
  const root = document.querySelector("dialog[open]") ?? document.querySelector("#app");
  const [flaws, boxes, walker] = [[], [], document.createTreeWalker(root, NodeFilter.SHOW_TEXT)];
  const layer = (element) => element.closest(".footer, .start-bar, .notice, .offline, .dialog-head");
  const add = (element, label, rects) => {
    for (const rect of rects) if (rect.width > 1) boxes.push({ element, label, rect });
  };
  while (walker.nextNode()) {
    const [text, range] = [walker.currentNode, document.createRange()];
    range.selectNode(text);
    const element = text.parentElement;
    if (
      !text.data.trim() ||
      !range.getClientRects().length ||
      element.closest("select, details:not([open]) > :not(summary)")
    )
      continue;
    add(element, text.data, range.getClientRects());
    for (const { index, 0: word } of text.data.matchAll(/\p{L}+/gu)) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const lines = new Set([...range.getClientRects()].map((rect) => rect.top));
      if (lines.size > 1 && !element.closest(".name, .plain tbody th")) flaws.push(`${word} is broken`);
    }
  }
  for (const element of root.querySelectorAll("button, input, select, .trick .card, .middle .fan, .hand, .forehead"))
    if (element.checkVisibility({ opacityProperty: true }) && !element.closest(".hand button"))
      add(element, element.dataset.id ?? element.getAttribute("class"), [element.getBoundingClientRect()]);
  boxes.forEach(({ element, label, rect }, at) => {
    const frame = (
      element.parentElement.closest("button") ?? element.closest("button, td, th")
    )?.getBoundingClientRect();
    const isInSight = element.closest(".scrolling") || (rect.left > -1 && rect.right < innerWidth + 1);
    if (!isInSight || (frame && (rect.left < frame.left - 1 || rect.right > frame.right + 1)))
      flaws.push(`cut: ${label}`);
    for (const other of boxes.slice(at + 1)) {
      const across = Math.min(rect.right, other.rect.right) - Math.max(rect.left, other.rect.left);
      const down = Math.min(rect.bottom, other.rect.bottom) - Math.max(rect.top, other.rect.top);
      const isOne =
        element.contains(other.element) || other.element.contains(element) || layer(element) !== layer(other.element);
      const areCards = element.closest(".trick") && other.element.closest(".trick");
      if (across > 2 && down > 5 && !isOne && !areCards) flaws.push(`${label} overlaps ${other.label}`);
    }
  });
  for (const element of root.querySelectorAll(".scene, .actions, .table main"))
    if (element.scrollHeight > element.clientHeight + 6)
      flaws.push(`${element.className || "main"} lacks ${element.scrollHeight - element.clientHeight} pixels`);
  return flaws;
};
