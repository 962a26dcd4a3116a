/** What each application has opened, and the objects and MBeans that the applications of a node share. */
@NullMarked
package io.trunkline.coordination.internal.scope;

import org.jspecify.annotations.NullMarked;
