package org.tensorloc.app;

import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.Matrix;
import android.graphics.RectF;
import android.media.ExifInterface;
import java.io.File;
import java.io.IOException;
import org.tensorloc.app.logic.Importer;

/** A plan's image, no larger than a phone can draw, with the matrix that takes it to the plan's own pixels. */
final class PlanImage {
    private static final int LONGEST_SIDE = 4096;
    /** By EXIF orientation: degrees clockwise, after a mirroring for 2, 4, 5 and 7. */
    private static final int[] TURNS = {0, 0, 0, 180, 180, 270, 90, 90, 270};

    static final Importer.Images SIZES = new Importer.Images() {
        @Override
        public int[] size(byte[] content) {
            BitmapFactory.Options bounds = new BitmapFactory.Options();
            bounds.inJustDecodeBounds = true;
            BitmapFactory.decodeByteArray(content, 0, content.length, bounds);
            return bounds.outWidth > 0 ? new int[] {bounds.outWidth, bounds.outHeight} : null;
        }
    };

    final Bitmap bitmap;
    final Matrix toPixels = new Matrix();
    final RectF extent;

    private PlanImage(Bitmap bitmap, int width, int height, int orientation) {
        this.bitmap = bitmap;
        boolean mirrored = orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7;
        toPixels.setScale((mirrored ? -1f : 1f) * width / bitmap.getWidth(), (float) height / bitmap.getHeight());
        toPixels.postRotate(TURNS[orientation]);
        extent = new RectF(0, 0, bitmap.getWidth(), bitmap.getHeight());
        toPixels.mapRect(extent);
        toPixels.postTranslate(-extent.left, -extent.top);
        extent.offsetTo(0, 0);
    }

    /** Null if the file is no image. */
    static PlanImage of(File file) {
        BitmapFactory.Options options = new BitmapFactory.Options();
        options.inJustDecodeBounds = true;
        BitmapFactory.decodeFile(file.getPath(), options);
        int width = options.outWidth, height = options.outHeight;
        int orientation = "image/png".equals(options.outMimeType) ? 0 : orientation(file);
        options.inJustDecodeBounds = false;
        options.inSampleSize = 1;
        while (Math.max(width, height) / options.inSampleSize > LONGEST_SIDE) {
            options.inSampleSize *= 2;
        }
        Bitmap bitmap = BitmapFactory.decodeFile(file.getPath(), options);
        return bitmap == null ? null : new PlanImage(bitmap, width, height, orientation);
    }

    /** A plan's pixels are those that a browser shows, and browsers turn a photograph as its EXIF says. */
    private static int orientation(File file) {
        try {
            int orientation = new ExifInterface(file.getPath()).getAttributeInt(ExifInterface.TAG_ORIENTATION, 0);
            return 0 <= orientation && orientation < TURNS.length ? orientation : 0;
        } catch (IOException error) {
            return 0;
        }
    }
}
