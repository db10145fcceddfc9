package org.tensorloc;

import java.io.IOException;

/** A file that is not a whole model. The message is one line, fit to show to a user. */
public final class BadModelException extends IOException {
    private static final long serialVersionUID = 1;

    BadModelException(String message) {
        super(message);
    }

    static BadModelException malformed(String cause) {
        return new BadModelException("the model is malformed (" + cause + ")");
    }
}
