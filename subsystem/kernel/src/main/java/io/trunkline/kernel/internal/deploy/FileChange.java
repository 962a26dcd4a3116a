package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.spi.content.DeploymentContent;

/** What has become of one file in the directory. */
sealed interface FileChange {
    String name();

    /** It has content that parses. */
    record Read(DeploymentContent content) implements FileChange {
        @Override
        public String name() {
            return content.name();
        }
    }

    /** It is there, but cannot be used. */
    record Unreadable(String name, LoadProblem obstacle) implements FileChange {}

    /** It is gone. */
    record Removed(String name) implements FileChange {}
}
