package org.tensorloc.app;

import android.content.ClipData;
import android.content.ContentResolver;
import android.content.Intent;
import android.database.Cursor;
import android.net.Uri;
import android.provider.OpenableColumns;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.tensorloc.app.logic.Disk;

/** Files through the system's picker, which needs no permission. */
final class Documents {
    private Documents() {}

    static Intent toOpen() {
        return new Intent(Intent.ACTION_OPEN_DOCUMENT)
                .addCategory(Intent.CATEGORY_OPENABLE).setType("*/*").putExtra(Intent.EXTRA_ALLOW_MULTIPLE, true);
    }

    static Intent toCreate(String name, String type) {
        return new Intent(Intent.ACTION_CREATE_DOCUMENT)
                .addCategory(Intent.CATEGORY_OPENABLE).setType(type).putExtra(Intent.EXTRA_TITLE, name);
    }

    /** The contents of the picked files, by name. */
    static Map<String, byte[]> read(ContentResolver resolver, Intent picked) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        ClipData several = picked.getClipData();
        for (int at = 0; at < (several == null ? 1 : several.getItemCount()); at++) {
            Uri uri = several == null ? picked.getData() : several.getItemAt(at).getUri();
            files.put(name(resolver, uri), Disk.read(resolver.openInputStream(uri)));
        }
        return files;
    }

    private static String name(ContentResolver resolver, Uri uri) {
        try (Cursor row = resolver.query(uri, new String[] {OpenableColumns.DISPLAY_NAME}, null, null, null)) {
            return row != null && row.moveToFirst() && !row.isNull(0) ? row.getString(0) : uri.toString();
        }
    }
}
