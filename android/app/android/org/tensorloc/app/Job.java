package org.tensorloc.app;

import android.os.Handler;
import android.os.Looper;
import java.io.IOException;

/** Slow work, off the main thread and one at a time. It outlives the screen that started it. */
abstract class Job {
    // These belong to the main thread.
    static boolean running;
    static String outcome = "";
    static Runnable whenDone;

    /** Returns what to tell the user. */
    abstract String work() throws IOException;

    void start() {
        running = true;
        new Thread() {
            @Override
            public void run() {
                try {
                    report(work());
                } catch (IOException | SecurityException | OutOfMemoryError error) {
                    report(error.getMessage());
                }
            }
        }.start();
    }

    private static void report(final String message) {
        new Handler(Looper.getMainLooper()).post(new Runnable() {
            @Override
            public void run() {
                running = false;
                outcome = message;
                if (whenDone != null) {
                    whenDone.run();
                }
            }
        });
    }
}
