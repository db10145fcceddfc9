package org.tensorloc.app;

import static android.Manifest.permission.ACCESS_FINE_LOCATION;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.PackageManager;
import android.net.wifi.ScanResult;
import android.net.wifi.WifiManager;
import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import android.provider.Settings;
import java.util.ArrayList;
import java.util.List;
import org.tensorloc.app.logic.Obstacle;
import org.tensorloc.app.logic.Pacer;
import org.tensorloc.app.logic.Sieve;
import org.tensorloc.app.logic.Sighting;
import org.tensorloc.app.logic.Sweep;

/** Asks WifiManager for scans while its listener wants them. All runs on the main thread. */
final class Scanner extends BroadcastReceiver implements Runnable {
    interface Listener {
        boolean wantsScans();

        void onSweep(Sweep sweep);

        /** Null when all is well. */
        void onObstacle(Obstacle obstacle);
    }

    private final Context context;
    private final Listener listener;
    private final Pacer pacer;
    private final WifiManager wifi;
    private final Sieve sieve = new Sieve();
    private final Handler timer = new Handler(Looper.getMainLooper());
    private boolean heardNothing;

    Scanner(Context context, Listener listener, Pacer pacer) {
        this.context = context;
        this.listener = listener;
        this.pacer = pacer;
        wifi = (WifiManager) context.getApplicationContext().getSystemService(Context.WIFI_SERVICE);
    }

    /** Seconds since boot, the clock of a scan's results. */
    static double now() {
        return SystemClock.elapsedRealtimeNanos() / 1e9;
    }

    static boolean isPermitted(Context context) {
        return context.checkSelfPermission(ACCESS_FINE_LOCATION) == PackageManager.PERMISSION_GRANTED;
    }

    void open() {
        context.registerReceiver(this, new IntentFilter(WifiManager.SCAN_RESULTS_AVAILABLE_ACTION));
        scanAfresh();
    }

    void close() {
        timer.removeCallbacks(this);
        context.unregisterReceiver(this);
    }

    /** Passes over what is in the cache, and asks for a scan at once. */
    void scanAfresh() {
        sweep();
        runIn(0);
    }

    /** Asks for a scan. When none is wanted it only watches the settings, since scans are rationed. */
    @Override
    public void run() {
        runIn(inSettings() == null && listener.wantsScans() ? pacer.afterAsking(wifi.startScan()) : Pacer.RETRY);
        explain();
    }

    @Override
    public void onReceive(Context receiver, Intent intent) {
        if (intent.getBooleanExtra(WifiManager.EXTRA_RESULTS_UPDATED, false)) {
            Sweep sweep = sweep();
            heardNothing = sweep.readings.isEmpty();
            if (!heardNothing) {
                listener.onSweep(sweep);
            }
            runIn(pacer.afterResults());
            explain();
        }
    }

    private Sweep sweep() {
        List<Sighting> cache = new ArrayList<>();
        List<ScanResult> results = isPermitted(context) ? wifi.getScanResults() : null;
        for (ScanResult result : results == null ? new ArrayList<ScanResult>() : results) {
            cache.add(new Sighting(result.BSSID, result.SSID, result.level, result.timestamp / 1e6));
        }
        return sieve.sweep(cache, now());
    }

    private void explain() {
        Obstacle obstacle = inSettings();
        if (obstacle == null && listener.wantsScans()) {
            obstacle = pacer.isThrottled() ? Obstacle.THROTTLED : heardNothing ? Obstacle.NOTHING_NEW : null;
        }
        listener.onObstacle(obstacle);
    }

    private Obstacle inSettings() {
        int off = Settings.Secure.LOCATION_MODE_OFF;
        int location = Settings.Secure.getInt(context.getContentResolver(), Settings.Secure.LOCATION_MODE, off);
        boolean wifiScans = wifi.isWifiEnabled() || wifi.isScanAlwaysAvailable();
        return Obstacle.inSettings(isPermitted(context), location != off, wifiScans);
    }

    private void runIn(double seconds) {
        timer.removeCallbacks(this);
        timer.postDelayed(this, Math.round(1000 * seconds));
    }
}
