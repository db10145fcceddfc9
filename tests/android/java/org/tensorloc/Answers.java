package org.tensorloc;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code Answers SCANS MODEL...} prints each model's fixes, alone and then tracked, or why it was refused. */
public final class Answers {
    public static void main(String[] arguments) throws IOException {
        ScanFile file = new ScanFile(Path.of(arguments[0]));
        StringBuilder out = new StringBuilder();
        for (int argument = 1; argument < arguments.length; argument++) {
            try (InputStream stream = Files.newInputStream(Path.of(arguments[argument]))) {
                Model model = Model.read(stream);
                file.scans.forEach(scan -> out.append(line(model, model.locate(scan))));
                Tracker tracker = model.tracker();
                for (int row = 0; row < file.scans.size(); row++) {
                    out.append(line(model, tracker.update(file.scans.get(row), file.times.get(row))));
                }
            } catch (BadModelException refusal) {
                out.append(refusal.getMessage()).append('\n');
            }
        }
        System.out.print(out);
    }

    private static String line(Model model, Fix fix) {
        return fix.status.ordinal() + " " + model.floors().indexOf(fix.floor) + " " + fix.x + " " + fix.y + " "
                + fix.radius + " " + fix.latitude + " " + fix.longitude + "\n";
    }
}
