#include "store/additions.hpp"

#include <set>

#include "store/hdf5_input.hpp"
#include "store/hdf5_output.hpp"

namespace hailpinn {
namespace {

constexpr auto check = ScaledGroup::check;

// These hold addresses in the old file.
constexpr std::array kScaleAttributes{"DIMENSION_LIST", "REFERENCE_LIST"};

void copy_attribute(const HighFive::Attribute& from, auto& owner) {
  const HighFive::DataType type = from.getDataType();
  const HighFive::DataSpace space = from.getSpace();
  std::vector<char> bytes(space.getElementCount() * type.getSize() + 1);
  from.read_raw(bytes.data(), type);
  owner.createAttribute(from.getName(), space, type).write_raw(bytes.data(), type);
  check(H5Treclaim(type.getId(), space.getId(), H5P_DEFAULT, bytes.data()));
}

// Those that the owner lacks. It is asked for only if there are any.
void copy_attributes(const auto& from, const auto& owner) {
  for (const std::string& name : from.listAttributeNames()) {
    if (std::ranges::count(kScaleAttributes, name) > 0) continue;
    if (auto to = owner(); !to.hasAttribute(name)) copy_attribute(from.getAttribute(name), to);
  }
}

std::string path_of(hid_t object) {
  std::string path(std::max<ssize_t>(0, H5Iget_name(object, nullptr, 0)), '\0');
  H5Iget_name(object, path.data(), path.size() + 1);
  return path;
}

class UserDataCopier {
 public:
  UserDataCopier(const std::filesystem::path& path, HighFive::File& to)
      : from_(reading(path, [&] { return open_results(path); })),
        to_(to),
        own_(reading(path, [&] { return own_paths(from_); })) {}

  void run() {
    copy_attributes(from_.getGroup("/"), [&] { return to_.getGroup("/"); });
    for (const std::string& name : from_.listObjectNames()) {
      if (!own_.contains(name)) {
        copy(name);
        continue;
      }
      const HighFive::Group group = from_.getGroup(name);
      // Its last run may be gone, and the group with it.
      const auto made = [&] {
        return to_.exist(name) ? to_.getGroup(name) : to_.createGroup(name);
      };
      copy_attributes(group, made);
      for (const std::string& member : group.listObjectNames()) {
        const std::string path = std::string(name).append("/").append(member);
        if (!own_.contains(path)) {
          made();
          copy(path);
        } else if (to_.exist(path)) {
          copy_attributes(from_.getDataSet(path), [&] { return to_.getDataSet(path); });
        }
      }
    }
    attach_scales();
  }

 private:
  void copy(const std::string& path) {
    std::string place = path;
    while (to_.exist(place)) place += ".user";
    H5L_info_t link;
    check(H5Lget_info(from_.getId(), path.c_str(), &link, H5P_DEFAULT));
    if (link.type != H5L_TYPE_HARD) return copy_link(path, place, link);
    const hid_t options = H5Pcreate(H5P_OBJECT_COPY);
    H5Pset_copy_object(options, H5O_COPY_EXPAND_REFERENCE_FLAG);
    const herr_t status =
        H5Ocopy(from_.getId(), path.c_str(), to_.getId(), place.c_str(), options, H5P_DEFAULT);
    H5Pclose(options);
    check(status);
    std::vector<std::string> inside;
    const auto note = [](hid_t, const char* name, const H5O_info_t* info, void* to) -> herr_t {
      const std::string rest = name == std::string_view(".") ? "" : std::string("/") + name;
      if (info->type == H5O_TYPE_DATASET) static_cast<decltype(inside)*>(to)->push_back(rest);
      return 0;
    };
    check(H5Ovisit_by_name(to_.getId(), place.c_str(), H5_INDEX_NAME, H5_ITER_INC, note, &inside,
                           H5O_INFO_BASIC, H5P_DEFAULT));
    for (const std::string& rest : inside) datasets_["/" + (path + rest)] = place + rest;
  }

  void copy_link(const std::string& path, const std::string& place, const H5L_info_t& link) {
    std::string value(link.u.val_size, '\0');
    check(H5Lget_val(from_.getId(), path.c_str(), value.data(), value.size(), H5P_DEFAULT));
    if (link.type == H5L_TYPE_SOFT) {
      check(H5Lcreate_soft(value.c_str(), to_.getId(), place.c_str(), H5P_DEFAULT, H5P_DEFAULT));
      return;
    }
    const char *file = nullptr, *object = nullptr;
    check(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &object));
    check(H5Lcreate_external(file, object, to_.getId(), place.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  }

  // HDF5 copies the references between axes and their scales as they are. An axis does not get its
  // scale back if that is one of ours, since the runs along it may be others now.
  void attach_scales() {
    for (const auto& [path, place] : datasets_) {
      for (auto dataset = to_.getDataSet(place); const char* name : kScaleAttributes) {
        if (dataset.hasAttribute(name)) dataset.deleteAttribute(name);
      }
    }
    const auto note = [](hid_t, unsigned, hid_t scale, void* to) -> herr_t {
      static_cast<std::vector<std::string>*>(to)->push_back(path_of(scale));
      return 0;
    };
    for (const auto& [path, place] : datasets_) {
      const HighFive::DataSet old = from_.getDataSet(path), copy = to_.getDataSet(place);
      if (!old.hasAttribute(kScaleAttributes[0])) continue;
      for (unsigned axis = 0; axis < old.getSpace().getNumberDimensions(); ++axis) {
        std::vector<std::string> scales;
        H5DSiterate_scales(old.getId(), axis, nullptr, note, &scales);
        for (const std::string& scale : scales) {
          if (const auto at = datasets_.find(scale); at != datasets_.end())
            check(H5DSattach_scale(copy.getId(), to_.getDataSet(at->second).getId(), axis));
        }
      }
    }
  }

  HighFive::File from_;
  HighFive::File& to_;
  std::set<std::string> own_;
  std::map<std::string, std::string> datasets_;  // that were copied: from where, and to where
};

}  // namespace

void carry_additions(const std::filesystem::path& path, HighFive::File& to) {
  const Hdf5Guard guard(path);
  UserDataCopier(path, to).run();
}

}  // namespace hailpinn
