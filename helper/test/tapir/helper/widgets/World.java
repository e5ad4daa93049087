package tapir.helper.widgets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.view.View;
import android.view.accessibility.AccessibilityManager;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Supplier;
import org.junit.Test;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.GraphicsMode;
import tapir.helper.Bridge;

/**
 * Serves {@link Scenes} to the Go tests in internal/test/widgets, on a loopback port that it prints.
 * A connection begins with a line: "show SCENE", "truth", or "helper" for a session of the real helper.
 */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = {26, 30, 33, 37}, shadows = {Windows.class, Nodes.class}, qualifiers = "w360dp-h800dp-xxhdpi")
@GraphicsMode(GraphicsMode.Mode.NATIVE)
public class World {
    private Supplier<String> truth;

    public static void main(String[] args) {
        Result result = JUnitCore.runClasses(World.class);
        result.getFailures().forEach(f -> System.err.println(f.getTrace()));
        Runtime.getRuntime().halt(result.getFailureCount());
    }

    @Test
    @SuppressWarnings("deprecation") // readLine, which unlike a Reader's takes no more than its line
    public void serve() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            System.out.println("port " + server.getLocalPort());
            while (true) {
                try (Socket socket = server.accept()) {
                    socket.setTcpNoDelay(true);
                    answer(new DataInputStream(socket.getInputStream()).readLine(), socket);
                }
            }
        }
    }

    private void answer(String request, Socket socket) throws IOException {
        if (request.equals("helper")) {
            Bridge.serve(socket.getInputStream(), socket.getOutputStream());
            return;
        }
        if (request.startsWith("show ")) {
            show(request.substring("show ".length()));
        }
        socket.getOutputStream().write(truth.get().getBytes(UTF_8));
    }

    private void show(String scene) {
        for (View root : Windows.roots()) {
            root.setVisibility(View.GONE);
        }
        ActivityController<Activity> controller = Robolectric.buildActivity(Activity.class);
        Activity activity = controller.get();
        activity.setTheme(android.R.style.Theme_Material_Light_NoActionBar);
        // UiAutomation turns accessibility on, and only then do a list's rows say that they can be clicked.
        shadowOf(activity.getSystemService(AccessibilityManager.class)).setEnabled(true);
        controller.create();
        truth = new Scenes(activity).show(scene);
        controller.start().resume().visible();
        Windows.comeToRest();
    }
}
