package org.tensorloc.app;

import java.io.IOException;
import org.tensorloc.Fix;
import org.tensorloc.Floor;
import org.tensorloc.Status;
import org.tensorloc.Tracker;
import org.tensorloc.app.logic.Pacer;
import org.tensorloc.app.logic.Problem;
import org.tensorloc.app.logic.Sweep;

/** The live position, radius and floor on the plan. It uses no network. */
public final class LocateActivity extends ScanningActivity {
    private Tracker tracker;
    private Floor shown;
    private Fix fix;
    private double fixedAt;

    /** Scans may be half a minute apart, so the screen says how old its fix is. */
    private final Runnable clock = new Runnable() {
        @Override
        public void run() {
            status.setText(fix == null
                    ? getString(R.string.waiting)
                    : getString(R.string.fix_age, fix, Math.round(Scanner.now() - fixedAt)));
            status.removeCallbacks(this);
            status.postDelayed(this, 1000);
        }
    };

    @Override
    void build() throws IOException {
        if (site.model() == null) {
            throw new Problem(getString(R.string.model_first));
        }
        tracker = site.model().tracker();
        buildFrom(R.layout.locate);
    }

    @Override
    Pacer pacer() {
        return new Pacer(true);
    }

    @Override
    protected void onResume() {
        super.onResume();
        clock.run();
    }

    @Override
    protected void onPause() {
        status.removeCallbacks(clock);
        super.onPause();
    }

    @Override
    public boolean wantsScans() {
        return true;
    }

    @Override
    public void onSweep(Sweep sweep) {
        fixedAt = sweep.ended();
        fix = tracker.update(sweep.readings, fixedAt);
        if (fix.status == Status.OK && !fix.floor.equals(shown)) {
            shown = fix.floor;
            plan.show(site.plans.showing(shown, fix.x, fix.y));
        }
        plan.mark(fix.x, fix.y, fix.radius);
        clock.run();
    }
}
