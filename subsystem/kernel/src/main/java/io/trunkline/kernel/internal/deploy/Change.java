package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.internal.content.Content;

/** What has become of one file in the directory. */
sealed interface Change {
    String name();

    /** It has content that parses. */
    record Read(Content content) implements Change {
        @Override
        public String name() {
            return content.name();
        }
    }

    /** It is there, but cannot be used. */
    record Unreadable(String name, Obstacle obstacle) implements Change {}

    /** It is gone. */
    record Removed(String name) implements Change {}
}
