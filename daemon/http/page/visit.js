// What the page remembers: choices and the token until the tab closes, the name for longer.

function remembered(storageName) {
  const values = {};
  const key = `patentd ${location.pathname}`;
  try {
    Object.assign(values, JSON.parse(window[storageName].getItem(key)));
  } catch {
    // A browser may deny storage. The values then last until a reload.
  }
  return {
    get: (name) => values[name] ?? "",
    set(name, value) {
      values[name] = value;
      try {
        window[storageName].setItem(key, JSON.stringify(values));
      } catch {
        // As above.
      }
    },
  };
}

export const visit = remembered("sessionStorage");
export const browser = remembered("localStorage");
