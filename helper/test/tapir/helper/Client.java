package tapir.helper;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.xml.parsers.DocumentBuilderFactory;
import org.json.JSONException;
import org.json.JSONObject;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Holds one conversation with a {@link Server} that runs on the test's thread, where the views live. */
final class Client {
    record Reply(JSONObject head, byte[] tree, byte[] image) {
        String error() {
            return head.optString("error");
        }

        String xml() {
            return new String(tree, StandardCharsets.UTF_8);
        }

        /** Returns the form's nth row, by a strict parser. */
        Element row(int n) throws Exception {
            NodeList nodes = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder()
                    .parse(new ByteArrayInputStream(tree)).getElementsByTagName("node");
            return (Element) nodes.item(n + 1);
        }
    }

    private final List<Reply> replies = new ArrayList<>();
    private final CountDownLatch hungUp = new CountDownLatch(1);

    /** Starts the helper, makes the requests and hangs up. The first reply is the start's. */
    static List<Reply> talk(String... requests) throws IOException {
        return new Client().converse(requests);
    }

    void hangUp() {
        hungUp.countDown();
    }

    List<Reply> converse(String... requests) throws IOException {
        byte[] script = ("{'op':'start'}\n" + String.join("\n", requests) + (requests.length > 0 ? "\n" : ""))
                .replace('\'', '"').getBytes(StandardCharsets.UTF_8);
        InputStream in = new ByteArrayInputStream(script) {
            @Override
            public int read(byte[] b, int from, int length) {
                try {
                    if (available() == 0) {
                        hungUp.await();
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                return super.read(b, from, length);
            }
        };
        ByteArrayOutputStream out = new ByteArrayOutputStream() {
            @Override
            public void flush() {
                replies.add(parse(toByteArray()));
                reset();
                if (replies.size() == requests.length + 2) {
                    hangUp();
                }
            }
        };
        new Server(new Wire(in, out), 4242).serve(() -> {});
        return replies.subList(1, replies.size());
    }

    private static Reply parse(byte[] bytes) {
        int tree = new String(bytes, StandardCharsets.ISO_8859_1).indexOf('\n') + 1;
        try {
            JSONObject head = new JSONObject(new String(bytes, 0, tree, StandardCharsets.UTF_8));
            int image = tree + head.optInt("tree");
            return new Reply(head, Arrays.copyOfRange(bytes, tree, image), Arrays.copyOfRange(bytes, image, bytes.length));
        } catch (JSONException e) {
            throw new AssertionError(e);
        }
    }
}
