/** The commands that check, deploy, undeploy and reload files. */
@NullMarked
package io.trunkline.cli.internal.deployment;

import org.jspecify.annotations.NullMarked;
