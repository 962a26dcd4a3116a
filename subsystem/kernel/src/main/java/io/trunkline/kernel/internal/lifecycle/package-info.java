/** Creates, starts, stops and destroys MBeans in dependency order, on JBoss MSC. */
@NullMarked
package io.trunkline.kernel.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
