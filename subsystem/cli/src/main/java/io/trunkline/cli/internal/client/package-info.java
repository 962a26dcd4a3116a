/** Reaches a running node through its JMX connector. */
@NullMarked
package io.trunkline.cli.internal.client;

import org.jspecify.annotations.NullMarked;
