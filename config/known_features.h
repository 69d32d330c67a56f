/* The features that a site file may refer to: those of its classes, and those that its events give
 * to nodes. Each function that gives an int returns 0, or -1 with `err` filled. */
#ifndef TQ_CONFIG_KNOWN_FEATURES_H
#define TQ_CONFIG_KNOWN_FEATURES_H

#include "config/section.h"

/* For a feature that a move gives. All come before any is checked. */
int tq_note_joined_feature(struct tq_config *config, const char *name, struct tq_error *err);

int tq_check_known_feature(struct tq_config *config, const char *name, const struct tq_value *where,
                           struct tq_error *err);

/* Demands a well-formed expression of known features and comparisons. */
int tq_check_feature_expression(struct tq_config *config, const struct tq_value *expression,
                                struct tq_error *err);

/* Demands that some node has that location. It is a tq_text_visitor, whose `self` is the site. */
int tq_check_known_location(void *self, const struct tq_value *name, struct tq_error *err);

/* Whether the expression has a feature that some move gives. */
bool tq_has_joined_feature(const struct tq_config *config, const char *expression);

/* NULL unless the feature is one that the class's nodes have for good, such as their "class". */
const char *tq_lasting_role(const struct tq_node_class *node_class, const char *feature);

#endif
