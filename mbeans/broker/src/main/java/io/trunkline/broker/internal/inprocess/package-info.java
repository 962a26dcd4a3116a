/** Links whose client is an application in this JVM. No application code runs on a lane. */
@NullMarked
package io.trunkline.broker.internal.inprocess;

import org.jspecify.annotations.NullMarked;
