package tapir.helper;

import android.app.ActivityThread;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.os.Looper;
import java.util.Map;
import java.util.TreeMap;

/** The names that the launcher shows, which no stock command prints. */
final class Labels {
    private PackageManager packages;

    /** Returns each launchable package's label. */
    Map<String, String> read() throws Refusal {
        try {
            if (packages == null) {
                packages = packageManager();
            }
            Map<String, String> labels = new TreeMap<>();
            Intent launcher = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
            for (ResolveInfo app : packages.queryIntentActivities(launcher, 0)) {
                if (!labels.containsKey(app.activityInfo.packageName)) {
                    labels.put(app.activityInfo.packageName, app.loadLabel(packages).toString());
                }
            }
            return labels;
        } catch (RuntimeException | LinkageError e) {
            // Vendors patch the making of a Context more than anything else, and only labels need one.
            throw new Refusal(Refusal.UNSUPPORTED, Refusal.describe(e));
        }
    }

    private static PackageManager packageManager() {
        ActivityThread thread = ActivityThread.currentActivityThread();
        if (thread == null) {
            if (Looper.myLooper() == null) {
                Looper.prepare(); // ActivityThread makes a Handler
            }
            thread = ActivityThread.systemMain();
        }
        Context system = thread.getSystemContext();
        return system.getPackageManager();
    }
}
