package tapir.helper;

import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ResolveInfo;
import android.graphics.Color;
import android.text.InputType;
import android.view.View;
import android.widget.Button;
import android.widget.CheckBox;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.SeekBar;
import android.widget.TextView;
import org.robolectric.Robolectric;
import org.robolectric.shadows.ShadowLooper;

/** The app on the tests' screen: rows 400 pixels wide and 60 high, from the top. */
final class Form {
    static final String SCREEN = "w400dp-h800dp-mdpi";

    final Activity activity = Robolectric.buildActivity(Activity.class).create().get();
    final LinearLayout rows = new LinearLayout(activity);
    final CheckBox agree;
    final EditText name;
    final EditText password;
    final SeekBar volume;
    final TextView status;
    private int saves;

    Form() {
        rows.setOrientation(LinearLayout.VERTICAL);
        rows.setBackgroundColor(Color.BLUE);
        Button save = add(new Button(activity));
        agree = add(new CheckBox(activity));
        name = add(new EditText(activity));
        password = add(new EditText(activity));
        volume = add(new SeekBar(activity));
        status = add(new TextView(activity));
        save.setAllCaps(false);
        save.setText("Save");
        save.setOnClickListener(v -> status.setText("Saves: " + ++saves));
        agree.setText("Agree");
        name.setHint("Name");
        password.setHint("Password");
        password.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
        activity.getWindowManager().addView(rows, new android.view.WindowManager.LayoutParams(400, 800));
        ShadowLooper.idleMainLooper();
        FakeSystem.show(rows);
        install("com.taobao.idlefish", "闲鱼");
    }

    void close() {
        activity.getWindowManager().removeViewImmediate(rows);
    }

    <V extends View> V add(V view) {
        rows.addView(view, 400, 60);
        ShadowLooper.idleMainLooper();
        return view;
    }

    private void install(String packageName, String label) {
        ResolveInfo app = new ResolveInfo();
        app.nonLocalizedLabel = label;
        app.activityInfo = new ActivityInfo();
        app.activityInfo.name = "Main";
        app.activityInfo.packageName = packageName;
        app.activityInfo.applicationInfo = new ApplicationInfo();
        app.activityInfo.applicationInfo.packageName = packageName;
        app.activityInfo.applicationInfo.flags = ApplicationInfo.FLAG_INSTALLED;
        shadowOf(activity.getPackageManager())
                .addResolveInfoForIntent(new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER), app);
    }
}
