package tapir.helper;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.json.JSONObject;

/** The framing: a request is a line of JSON, and a reply is one followed by the bytes that it counts. */
final class Wire {
    static final int MAX_REQUEST_BYTES = 1 << 20;

    private final InputStream in;
    private final OutputStream out;

    Wire(InputStream in, OutputStream out) {
        this.in = new BufferedInputStream(in);
        this.out = new BufferedOutputStream(out, 1 << 16);
    }

    /** Returns the next whole line, or null at the end. A request that was cut short is never run. */
    String read() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int b = in.read(); b != '\n'; b = in.read()) {
            if (b < 0 || line.size() == MAX_REQUEST_BYTES) {
                return null;
            }
            line.write(b);
        }
        return new String(line.toByteArray(), StandardCharsets.UTF_8);
    }

    void write(JSONObject head, byte[]... bodies) throws IOException {
        out.write(head.toString().getBytes(StandardCharsets.UTF_8));
        out.write('\n');
        for (byte[] body : bodies) {
            out.write(body);
        }
        out.flush();
    }
}
