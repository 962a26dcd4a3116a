/** What all links in the core share: their life cycle, and the count of dropped messages. */
@NullMarked
package io.trunkline.router.internal.link;

import org.jspecify.annotations.NullMarked;
