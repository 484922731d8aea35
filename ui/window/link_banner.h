#pragma once

#include "state/remote_feed.h"

#include <QWidget>

namespace turboscope {

/// Says why another machine's samples are not arriving, and is hidden while they are.
class LinkBanner : public QWidget {
    Q_OBJECT
public:
    explicit LinkBanner(RemoteFeed& feed);
};

} // namespace turboscope
