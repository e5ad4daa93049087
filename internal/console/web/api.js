// The token comes in the link's fragment and is kept in localStorage, which
// unlike a cookie belongs to this port alone.

export function takeToken() {
  const token = location.hash.match(/^#token=(\w+)$/)?.[1];
  if (token) {
    localStorage.setItem("token", token);
    history.replaceState(null, "", "#/");
  }
  return Boolean(token);
}

async function send(method, path, body, headers) {
  let response;
  try {
    response = await fetch("api/" + path, {
      method,
      body: body && JSON.stringify(body),
      headers: { Authorization: "Bearer " + localStorage.getItem("token"), ...headers },
    });
  } catch {
    throw new Error("The console can't be reached.\nIs tapir serve still running?");
  }
  if (!response.ok) {
    const { error, remedy } = await response.json();
    throw Object.assign(new Error([error, remedy].filter(Boolean).join("\n")), { status: response.status });
  }
  return response;
}

export const api = async (method, path, body) => (await send(method, path, body)).json();

export async function download(path, name) {
  const href = URL.createObjectURL(await (await send("GET", path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// listen reads the events until the token is refused, and picks up where a broken
// link left off. EventSource can't send a header.
export async function listen(onEvent, onLink) {
  for (let seq = 0; ; await pause(1000)) {
    try {
      const response = await send("GET", "events", undefined, { "Last-Event-ID": seq });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      onLink("up");
      for (let rest = "", id = seq, chunk; !(chunk = await reader.read()).done; ) {
        const lines = (rest + chunk.value).split("\n");
        rest = lines.pop();
        for (const line of lines) {
          if (line.startsWith("id: ")) id = Number(line.slice(4));
          if (line.startsWith("data: ")) onEvent(JSON.parse(line.slice(6)), (seq = id));
        }
      }
    } catch (error) {
      if (error.status === 401) return onLink("refused");
    }
    onLink("down");
  }
}
