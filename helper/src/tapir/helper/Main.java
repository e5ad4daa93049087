package tapir.helper;

import android.os.Looper;
import android.os.Process;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;

/** The helper's process: app_process starts it, and it lives as long as its standard input. */
public final class Main {
    /** How long the work in hand may take to stop, which lifts a finger that is down. */
    private static final long GRACE_MS = 500;

    private Main() {}

    public static void main(String[] args) {
        // The runtime has the dex open by now. With its name gone, even SIGKILL leaves nothing.
        String dex = System.getenv("CLASSPATH");
        if (dex != null && dex.endsWith(".dex")) {
            new File(dex).delete();
        }
        System.setOut(System.err); // vendors' frameworks print, and standard output is the protocol's
        Thread.setDefaultUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
            @Override
            public void uncaughtException(Thread thread, Throwable e) {
                System.err.println(Refusal.describe(e));
                Runtime.getRuntime().halt(1);
            }
        });

        // From Android 14 the accessibility client needs a main looper.
        Looper.prepareMainLooper();
        new Thread("serve") {
            @Override
            public void run() {
                serve();
            }
        }.start();
        Looper.loop();
    }

    private static void serve() {
        Runnable fuse = new Runnable() {
            @Override
            public void run() {
                try {
                    Thread.sleep(GRACE_MS);
                } catch (InterruptedException e) {
                    // Halting sooner does no harm.
                }
                Runtime.getRuntime().halt(0);
            }
        };
        Wire wire = new Wire(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
        try {
            new Server(wire, Process.myPid()).serve(fuse);
        } catch (IOException e) {
            // Nobody is left to tell.
        }
        Runtime.getRuntime().halt(0);
    }
}
