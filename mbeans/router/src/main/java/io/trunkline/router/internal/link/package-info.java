/**
 * What all links in the core share: their life cycle, a sender's credit, the count of dropped messages, and the
 * interface for carrying a link to another router.
 */
@NullMarked
package io.trunkline.router.internal.link;

import org.jspecify.annotations.NullMarked;
