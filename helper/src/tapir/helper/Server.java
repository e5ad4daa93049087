package tapir.helper;

import android.os.Build;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.json.JSONException;
import org.json.JSONObject;

/** Answers requests, one at a time. helper/README.md describes them. */
final class Server {
    static final int PROTOCOL = 1;

    /** A Wi-Fi link can drop without closing the stream, and the slot must not stay taken for good. */
    private static final long IDLE_MINUTES = 5;
    private static final int SELF_TEST_MS = 2000;
    private static final byte[] NOTHING = new byte[0];

    private final Wire wire;
    private final int pid;
    private Automation automation;
    private Settler settler;
    private Input input;

    Server(Wire wire, int pid) {
        this.wire = wire;
        this.pid = pid;
    }

    /** Serves until the input ends. At that moment the work in hand is interrupted, and onEnd runs on another thread. */
    void serve(Runnable onEnd) throws IOException {
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        wire.write(new Reply().put("protocol", PROTOCOL).put("pid", pid).head);
        listen(requests, onEnd);
        try {
            String line;
            while ((line = requests.poll(IDLE_MINUTES, TimeUnit.MINUTES)) != null) {
                answer(line);
            }
        } catch (InterruptedException e) {
            // The input has ended.
        }
    }

    private void listen(final BlockingQueue<String> requests, final Runnable onEnd) {
        final Thread worker = Thread.currentThread();
        Thread reader = new Thread("read") {
            @Override
            public void run() {
                try {
                    String line;
                    while ((line = wire.read()) != null) {
                        requests.add(line);
                    }
                } catch (IOException e) {
                    // A broken input is an ended one.
                }
                worker.interrupt();
                onEnd.run();
            }
        };
        reader.setDaemon(true);
        reader.start();
    }

    private void answer(String line) throws IOException, InterruptedException {
        Reply reply = new Reply();
        try {
            JSONObject request = parse(line);
            reply.put("id", request.optInt("id"));
            carryOut(request, reply);
        } catch (Refusal e) {
            reply.put("error", e.code).put("message", e.getMessage());
        } catch (RuntimeException | LinkageError e) {
            reply.put("error", "fault").put("message", Refusal.describe(e));
        }
        wire.write(reply.put("tree", reply.tree.length).put("image", reply.image.length).head, reply.tree, reply.image);
    }

    private static JSONObject parse(String line) throws Refusal {
        try {
            return new JSONObject(line);
        } catch (JSONException e) {
            throw new Refusal(Refusal.BAD_REQUEST, "the request isn't a JSON object");
        }
    }

    private void carryOut(JSONObject request, Reply reply) throws Refusal, InterruptedException {
        String op = request.optString("op");
        if (op.equals("start") && automation == null) {
            start(reply);
        } else if (op.equals("step") && settler != null) {
            step(request, reply);
        } else if (op.equals("labels")) {
            reply.put("labels", new JSONObject(Labels.read()));
        } else if (op.equals("copy")) {
            Clipboard.set(request.optString("text"));
        } else {
            throw new Refusal(Refusal.BAD_REQUEST, "unknown request, or out of order");
        }
    }

    /** Connects, and tries everything that can be tried without touching the screen. */
    private void start(Reply reply) throws Refusal, InterruptedException {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.O) {
            throw new Refusal(Refusal.UNSUPPORTED, "it needs Android 8 or later");
        }
        automation = Automation.connect();
        input = new Input(automation);
        input.rehearse();
        settler = new Settler(automation);
        Snapshot first = settler.first(SELF_TEST_MS);
        if (first.blank) {
            throw new Refusal(Refusal.BLANK, "no window could be read");
        }
        reply.show(first);
    }

    /** Acts, waits for the screen to settle and reads it. Each part is optional. */
    private void step(JSONObject request, Reply reply) throws Refusal, InterruptedException {
        JSONObject act = request.optJSONObject("act");
        JSONObject look = request.optJSONObject("look");
        if (act != null) {
            Snapshot now = settler.current();
            int chosenOn = request.optInt("on");
            if (chosenOn != 0 && chosenOn != now.version) {
                reply.put("stale", true).show(now);
                return;
            }
            automation.forgetToast();
            input.make(act);
            settler.acted();
        }
        if (look != null) {
            Settler.Listener listener = request.optBoolean("announce") ? announcer(request.optInt("id")) : null;
            Snapshot settled = settler.settle(look.optInt("change"), look.optInt("motion"), look.optInt("loading"), listener);
            reply.put("busy", settler.busy()).show(settled);
            Toast toast = automation.toast();
            if (toast != null) {
                reply.put("toast", toast.text).put("toastApp", toast.app);
            }
        }
        int side = request.optInt("image");
        if (side > 0) {
            reply.image = automation.screenshot(side);
        }
    }

    private Settler.Listener announcer(final int id) {
        return new Settler.Listener() {
            @Override
            public void settling(int version) {
                try {
                    wire.write(new Reply().put("id", id).put("settling", version).head);
                } catch (IOException e) {
                    // The reply meets the same fault.
                }
            }
        };
    }

    private static final class Reply {
        final JSONObject head = new JSONObject();
        byte[] tree = NOTHING;
        byte[] image = NOTHING;

        Reply put(String key, Object value) {
            try {
                head.put(key, value);
            } catch (JSONException e) {
                throw new IllegalArgumentException(e); // only a null key or an infinite number does this
            }
            return this;
        }

        void show(Snapshot s) {
            put("version", s.version).put("width", s.width).put("height", s.height).put("rotation", s.rotation);
            if (!s.blank) {
                put("window", s.appWindow);
                tree = s.xml.getBytes(StandardCharsets.UTF_8);
            }
        }
    }
}
